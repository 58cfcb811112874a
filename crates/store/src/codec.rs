//! How values become stored bytes.

use std::cell::RefCell;

use roaring::RoaringBitmap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use zstd::bulk::{Compressor, Decompressor};

use crate::Result;
use crate::error::damaged;

thread_local! {
    // Setting a context up costs more than a frame does.
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default();
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

/// A damaged header must not be able to ask for more memory than this.
const LARGEST_VALUE_BYTES: u64 = 1 << 32;

pub(crate) fn compress(bytes: &[u8]) -> Result<Vec<u8>> {
    COMPRESSOR.with_borrow_mut(|compressor| {
        compressor.include_checksum(true)?;
        let mut packed = compressor.compress(bytes)?;
        packed.shrink_to_fit();
        Ok(packed)
    })
}

pub(crate) fn decompress(bytes: &[u8]) -> Result<Vec<u8>> {
    let size = zstd::zstd_safe::get_frame_content_size(bytes).ok().flatten();
    let size = size.filter(|&size| size < LARGEST_VALUE_BYTES).ok_or_else(|| damaged("a bad zstd header"))?;
    DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.decompress(bytes, size as usize).map_err(damaged))
}

/// Frames, end to end.
pub(crate) fn decompress_all(frames: &[Vec<u8>]) -> Result<Vec<u8>> {
    frames.iter().try_fold(Vec::new(), |mut bytes, frame| {
        bytes.append(&mut decompress(frame)?);
        Ok(bytes)
    })
}

pub(crate) fn pack(value: &impl Serialize) -> Result<Vec<u8>> {
    compress(&postcard::to_stdvec(value).map_err(damaged)?)
}

pub(crate) fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(&decompress(bytes)?).map_err(damaged)
}

pub(crate) fn pack_bitmap(bitmap: &RoaringBitmap) -> Result<Vec<u8>> {
    let mut bitmap = bitmap.clone();
    bitmap.optimize();
    let mut bytes = Vec::new();
    bitmap.serialize_into(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn unpack_bitmap(bytes: &[u8]) -> Result<RoaringBitmap> {
    RoaringBitmap::deserialize_from(bytes).map_err(damaged)
}

/// The row of one numbered part of a blob or document. An owner's rows lie together.
pub(crate) fn row_id(owner: u32, part: u32) -> i64 {
    (i64::from(owner) << PART_BITS) | i64::from(part)
}

/// The inverse of [`row_id`].
pub(crate) fn owner_and_part(row: i64) -> (u32, u32) {
    ((row >> PART_BITS) as u32, (row & i64::from(LAST_PART)) as u32)
}

const PART_BITS: u32 = 20;
pub(crate) const LAST_PART: u32 = (1 << PART_BITS) - 1;

/// An id that is short enough for a URL: 80 bits, in hex.
pub(crate) fn public_id(hasher: &blake3::Hasher) -> String {
    hasher.finalize().to_hex()[..20].to_owned()
}

/// A list that is stored one item to a line.
pub(crate) fn lines(text: &str) -> Vec<String> {
    text.lines().map(str::to_owned).collect()
}
