//! Chooses the segments that are rewritten as one.

use tantivy::SegmentMeta;
use tantivy::merge_policy::{LogMergePolicy, MergeCandidate, MergePolicy};

/// The share of a segment that collection may leave dead before it is rewritten.
const MOST_DELETED: f32 = 0.2;

/// Segments up to this size are merged as equals. Under tantivy's 10,000, every seventh one-file run would rewrite the
/// index of 150 MB of source.
const SMALL_SEGMENT_FRAMES: u32 = 128;

const LARGE_SEGMENT_FRAMES: u32 = 1024;

/// Many large segments of a size must gather before they are merged. Merging them in eights adds a tenth to the cold
/// index of a large tree, and makes its searches no quicker.
#[derive(Debug)]
pub(super) struct Merging;

impl MergePolicy for Merging {
    fn compute_merge_candidates(&self, segments: &[SegmentMeta]) -> Vec<MergeCandidate> {
        let (large, rest) = segments.iter().cloned().partition(|segment| segment.num_docs() >= LARGE_SEGMENT_FRAMES);
        [(large, 32), (rest, 8)].into_iter().flat_map(|(segments, least)| merges_among(segments, least)).collect()
    }
}

fn merges_among(segments: Vec<SegmentMeta>, least_of_a_size: usize) -> Vec<MergeCandidate> {
    let mut policy = LogMergePolicy::default();
    policy.set_del_docs_ratio_before_merge(MOST_DELETED);
    policy.set_min_layer_size(SMALL_SEGMENT_FRAMES);
    policy.set_min_num_segments(least_of_a_size);
    policy.compute_merge_candidates(&segments)
}

#[cfg(test)]
mod tests {
    use tantivy::Index;
    use tantivy::index::SegmentId;
    use tantivy::schema::Schema;

    use super::*;

    /// Takes groups of segments as their number, frames and deleted frames, and gives the number in each merge.
    fn merges(groups: &[(usize, u32, u32)]) -> Vec<usize> {
        let index = Index::create_in_ram(Schema::builder().build());
        let segments =
            groups.iter().flat_map(|&(count, frames, deleted)| std::iter::repeat_n((frames, deleted), count));
        let segments = Vec::from_iter(segments.map(|(frames, deleted)| {
            index.new_segment_meta(SegmentId::generate_random(), frames).with_delete_meta(deleted, 0)
        }));
        Merging.compute_merge_candidates(&segments).iter().map(|merge| merge.0.len()).collect()
    }

    #[test]
    fn small_runs_are_merged_without_the_large_ones() {
        assert!(merges(&[(31, 5000, 0), (7, 3, 0)]).is_empty());
        assert_eq!(merges(&[(31, 5000, 0), (8, 3, 0)]), [8]);
    }

    #[test]
    fn large_segments_are_merged_when_many_or_much_deleted() {
        assert_eq!(merges(&[(32, 5000, 0), (7, 3, 0)]), [32]);
        assert_eq!(merges(&[(1, 5000, 1500)]), [1]);
    }
}
