//! One source map.

use serde::Deserialize;
use serde::de::IgnoredAny;
use sourcemap::DecodedMap;
use url::Url;

const MOST_COPIED_BYTES: usize = 8 << 20;

/// The decoder copies a map's root once for each of its sources, so a small map could fill the server's memory.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Outline {
    source_root: Option<String>,
    sources: Option<Vec<IgnoredAny>>,
    sections: Option<Vec<Section>>,
}

#[derive(Deserialize)]
struct Section {
    map: Option<Outline>,
}

impl Outline {
    fn copied_bytes(&self) -> usize {
        let own = self.source_root.as_ref().map_or(0, String::len) * self.sources.as_ref().map_or(0, Vec::len);
        let nested = self.sections.iter().flatten().filter_map(|section| section.map.as_ref());
        own + nested.map(Self::copied_bytes).sum::<usize>()
    }
}

pub(super) struct Map {
    decoded: DecodedMap,
    /// The address that the names of its sources are relative to.
    base: String,
    size: usize,
}

/// A place in one of a map's sources.
pub(super) struct Original<'a> {
    pub url: String,
    /// It counts from zero.
    pub line: u32,
    /// The whole source, if the map includes it.
    pub text: Option<&'a str>,
    /// The map says that this source is not the author's.
    pub is_ignored: bool,
}

impl Map {
    pub fn parse(json: &[u8], base: String) -> Option<Self> {
        // A map may begin with a line that keeps it from running as a script.
        let start = json.iter().position(|&byte| byte == b'{')?;
        let json = &json[start..];
        if serde_json::from_slice::<Outline>(json).ok()?.copied_bytes() > MOST_COPIED_BYTES {
            return None;
        }
        Some(Self { decoded: sourcemap::decode_slice(json).ok()?, base, size: json.len() })
    }

    /// The size of its JSON, in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn look_up(&self, line: u32, column: u32) -> Option<Original<'_>> {
        let token = self.decoded.lookup_token(line, column)?;
        // The lookup falls back on an earlier line, which says nothing about code that a tool has added. The lines of a
        // map in sections count from their section, and cannot be compared.
        if matches!(self.decoded, DecodedMap::Regular(_)) && token.get_dst_line() != line {
            return None;
        }
        let name = token.get_source()?;
        let url = Url::parse(&self.base).and_then(|base| base.join(name));
        let map = token.sourcemap();
        Some(Original {
            url: url.map_or_else(|_| name.into(), String::from),
            line: token.get_src_line(),
            text: map.get_source_contents(token.get_src_id()),
            is_ignored: map.ignore_list().any(|&id| id == token.get_src_id()),
        })
    }
}

/// Returns the address in a script's last `//# sourceMappingURL=` comment.
pub(super) fn address_in(script: &str) -> Option<&str> {
    let (_, rest) = script.rsplit_once("//# sourceMappingURL=")?;
    let address = rest.lines().next()?.trim();
    // With any of these, the words stand in a string of a program that itself writes such comments.
    let is_comment = !address.is_empty() && !address.contains(['"', '\'', '`', ' ']);
    is_comment.then_some(address)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_map_that_would_swell_is_not_read() {
        let with_root = |root: String| {
            let map = json!({ "version": 3, "sourceRoot": root, "sources": vec!["a"; 3000], "mappings": "" });
            Map::parse(format!(")]}}'\n{map}").as_bytes(), String::new())
        };
        assert!(with_root("src".into()).is_some());
        assert!(with_root("x".repeat(100_000)).is_none());
    }
}
