//! Packs VP8 frames and chapters as a WebM file. The ids and their meanings are Matroska's (RFC 9559).

use crate::model::Size;

const TRACK: u64 = 1;
/// A frame's time is counted from its cluster's, in 16 bits.
const LONGEST_CLUSTER_MS: u64 = 30_000;

pub(super) struct EncodedFrame {
    pub ms: u64,
    /// It can be shown without the frames before it.
    pub is_key: bool,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct Chapter {
    pub ms: u64,
    pub title: String,
}

/// An element is its id, its size and its content. Every size takes eight bytes here.
fn element(id: u32, content: &[u8]) -> Vec<u8> {
    const EIGHT_BYTE_SIZE: u64 = 1 << 56;
    let id = id.to_be_bytes();
    let id_bytes = id.iter().skip_while(|&&byte| byte == 0);
    let size = (EIGHT_BYTE_SIZE | content.len() as u64).to_be_bytes();
    id_bytes.chain(&size).chain(content).copied().collect()
}

fn parent(id: u32, children: &[Vec<u8>]) -> Vec<u8> {
    element(id, &children.concat())
}

fn number(id: u32, value: u64) -> Vec<u8> {
    element(id, &value.to_be_bytes())
}

pub(super) fn pack(size: Size, frames: &[EncodedFrame], chapters: &[Chapter], duration_ms: u64) -> Vec<u8> {
    const SEGMENT: u32 = 0x1853_8067;
    let mut parts = vec![info(duration_ms), tracks(size)];
    if !chapters.is_empty() {
        parts.push(chapter_list(chapters));
    }
    // The index precedes the clusters, and its size does not depend on the positions in it.
    let clusters = clusters_of(frames, duration_ms);
    let first_position = parts.iter().map(Vec::len).sum::<usize>() + index(&clusters, 0).len();
    parts.push(index(&clusters, first_position));
    parts.extend(clusters.into_iter().map(|cluster| cluster.bytes));
    [header(), parent(SEGMENT, &parts)].concat()
}

fn header() -> Vec<u8> {
    const EBML: u32 = 0x1A45_DFA3;
    const DOC_TYPE: u32 = 0x4282;
    const DOC_TYPE_VERSION: u32 = 0x4287;
    const DOC_TYPE_READ_VERSION: u32 = 0x4285;
    parent(EBML, &[element(DOC_TYPE, b"webm"), number(DOC_TYPE_VERSION, 2), number(DOC_TYPE_READ_VERSION, 2)])
}

fn info(duration_ms: u64) -> Vec<u8> {
    const INFO: u32 = 0x1549_A966;
    const NANOSECONDS_PER_TICK: u32 = 0x2A_D7B1;
    const DURATION: u32 = 0x4489;
    const MUXING_APP: u32 = 0x4D80;
    const WRITING_APP: u32 = 0x5741;
    let duration = element(DURATION, &(duration_ms as f64).to_be_bytes());
    let program = |id| element(id, b"Troupe");
    parent(INFO, &[number(NANOSECONDS_PER_TICK, 1_000_000), duration, program(MUXING_APP), program(WRITING_APP)])
}

fn tracks(Size { width, height }: Size) -> Vec<u8> {
    const TRACKS: u32 = 0x1654_AE6B;
    const ENTRY: u32 = 0xAE;
    const NUMBER: u32 = 0xD7;
    const UID: u32 = 0x73C5;
    const KIND: u32 = 0x83;
    const KIND_VIDEO: u64 = 1;
    const CODEC: u32 = 0x86;
    const VIDEO: u32 = 0xE0;
    const WIDTH: u32 = 0xB0;
    const HEIGHT: u32 = 0xBA;
    let video = parent(VIDEO, &[number(WIDTH, width.into()), number(HEIGHT, height.into())]);
    let entry = [number(NUMBER, TRACK), number(UID, TRACK), number(KIND, KIND_VIDEO), element(CODEC, b"V_VP8"), video];
    parent(TRACKS, &[parent(ENTRY, &entry)])
}

fn chapter_list(chapters: &[Chapter]) -> Vec<u8> {
    const CHAPTERS: u32 = 0x1043_A770;
    const EDITION: u32 = 0x45B9;
    const ATOM: u32 = 0xB6;
    const UID: u32 = 0x73C4;
    const START_NANOSECONDS: u32 = 0x91;
    const DISPLAY: u32 = 0x80;
    const TITLE: u32 = 0x85;
    let mut atoms = Vec::new();
    for (uid, Chapter { ms, title }) in (1..).zip(chapters) {
        let display = parent(DISPLAY, &[element(TITLE, title.as_bytes())]);
        atoms.push(parent(ATOM, &[number(UID, uid), number(START_NANOSECONDS, ms * 1_000_000), display]));
    }
    parent(CHAPTERS, &[parent(EDITION, &atoms)])
}

struct Cluster {
    ms: u64,
    starts_with_key: bool,
    bytes: Vec<u8>,
}

/// Each key frame begins a cluster, so that a player can seek to it.
fn clusters_of(frames: &[EncodedFrame], end_ms: u64) -> Vec<Cluster> {
    const CLUSTER: u32 = 0x1F43_B675;
    const TIME: u32 = 0xE7;
    let mut clusters = Vec::new();
    let mut start = 0;
    while let Some(first) = frames.get(start) {
        let fits = |frame: &&EncodedFrame| !frame.is_key && frame.ms - first.ms < LONGEST_CLUSTER_MS;
        let end = start + 1 + frames[start + 1..].iter().take_while(fits).count();
        let mut children = vec![number(TIME, first.ms)];
        children.extend((start..end).map(|index| block_group(frames, index, first.ms, end_ms)));
        clusters.push(Cluster { ms: first.ms, starts_with_key: first.is_key, bytes: parent(CLUSTER, &children) });
        start = end;
    }
    clusters
}

/// Each frame states its duration. Frames come at no fixed rate, and a player that had to guess would seek wrongly.
fn block_group(frames: &[EncodedFrame], index: usize, cluster_ms: u64, end_ms: u64) -> Vec<u8> {
    const GROUP: u32 = 0xA0;
    const BLOCK: u32 = 0xA1;
    const DURATION: u32 = 0x9B;
    const REFERENCE: u32 = 0xFB;
    const ONE_BYTE_TRACK: u8 = 0x80 | TRACK as u8;
    const NO_FLAGS: u8 = 0;
    let frame = &frames[index];
    let [high, low] = ((frame.ms - cluster_ms) as u16).to_be_bytes();
    let block = element(BLOCK, &[&[ONE_BYTE_TRACK, high, low, NO_FLAGS], frame.bytes.as_slice()].concat());
    let next_ms = frames.get(index + 1).map_or(end_ms, |next| next.ms);
    let mut children = vec![block, number(DURATION, next_ms - frame.ms)];
    // A frame that refers to no other is a key frame.
    if let Some(previous) = frames[..index].last().filter(|_| !frame.is_key) {
        children.push(element(REFERENCE, &(previous.ms as i64 - frame.ms as i64).to_be_bytes()));
    }
    parent(GROUP, &children)
}

/// `position` is that of the first cluster, from the start of the segment's content.
fn index(clusters: &[Cluster], mut position: usize) -> Vec<u8> {
    const CUES: u32 = 0x1C53_BB6B;
    const POINT: u32 = 0xBB;
    const TIME: u32 = 0xB3;
    const TRACK_POSITIONS: u32 = 0xB7;
    const CUE_TRACK: u32 = 0xF7;
    const CLUSTER_POSITION: u32 = 0xF1;
    let mut points = Vec::new();
    for cluster in clusters {
        if cluster.starts_with_key {
            let place = parent(TRACK_POSITIONS, &[number(CUE_TRACK, TRACK), number(CLUSTER_POSITION, position as u64)]);
            points.push(parent(POINT, &[number(TIME, cluster.ms), place]));
        }
        position += cluster.bytes.len();
    }
    parent(CUES, &points)
}
