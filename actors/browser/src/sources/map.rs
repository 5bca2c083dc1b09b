//! One source map.

use sourcemap::DecodedMap;
use url::Url;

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
