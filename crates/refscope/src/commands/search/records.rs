//! Reads a JSON export one record at a time, so that printing starts at once and memory stays flat.

use std::io::{self, BufReader};
use std::ops::Range;

use anyhow::anyhow;
use serde::de::{Error as _, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::Printer;

/// One matching line, or a file that matches without one.
#[derive(Deserialize, Serialize)]
pub(super) struct Record {
    pub(super) path: String,
    pub(super) line: Option<u32>,
    column: Option<usize>,
    pub(super) text: Option<String>,
    function: Option<String>,
    tag: Option<String>,
    /// Bytes of `text`.
    pub(super) matches: Vec<Range<usize>>,
    /// `split` for a part of a match that runs over several string literals.
    #[serde(default, skip_serializing)]
    kind: String,
}

/// A failure to print comes back as an [`io::Error`], and no other failure does.
pub(super) fn read(export: impl io::Read, printer: &mut Printer) -> anyhow::Result<()> {
    let mut each = Each { printer, failure: None };
    let outcome = serde_json::Deserializer::from_reader(BufReader::new(export)).deserialize_seq(&mut each);
    match each.failure {
        Some(failure) => Err(failure.into()),
        None => outcome.map_err(|cause| anyhow!("the result is not whole: {cause}")),
    }
}

struct Each<'a> {
    printer: &'a mut Printer,
    failure: Option<io::Error>,
}

impl<'de> Visitor<'de> for &mut Each<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a list of matching lines")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut records: A) -> Result<(), A::Error> {
        while let Some(record) = records.next_element::<Record>()? {
            // As with grep, each line that is printed holds a whole match.
            if record.kind != "split"
                && let Err(failure) = self.printer.print(record)
            {
                self.failure = Some(failure);
                return Err(A::Error::custom("cannot print"));
            }
        }
        Ok(())
    }
}
