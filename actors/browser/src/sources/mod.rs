//! Leads from a place in the code that a browser runs to the place in the author's file.
//!
//! Nothing is read until a place is asked for. If a script or its map cannot be had in time, the place stays as the
//! browser gave it.

mod load;
mod map;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use self::load::Loader;
use self::map::Map;
use crate::engine::StyleSheet;
use crate::files::FileStore;
use crate::handle::BrowserHandle;
use crate::model::{CodePlace, SourcePlace, TabId};
use crate::settings::Settings;
use crate::text::{PageText, relative_url};

/// The cache is emptied when the files in it have passed this size.
const MOST_CACHED_BYTES: usize = 24 << 20;
const MOST_CACHED_FILES: usize = 200;
/// A longer line is likely to be minified, and its start would say nothing about the place.
const LONGEST_QUOTED_LINE: usize = 160;

/// The scripts and maps that have been read for one document.
#[derive(Default)]
pub(crate) struct SourceCache {
    document: (TabId, u64),
    files: HashMap<String, Arc<LoadedFile>>,
}

/// A script or style sheet, as far as it could be read.
#[derive(Default)]
struct LoadedFile {
    text: Option<String>,
    map: Option<Map>,
    /// The file is the page, and the script is only a part of it.
    is_document: bool,
}

impl LoadedFile {
    fn size(&self) -> usize {
        self.text.as_ref().map_or(0, String::len) + self.map.as_ref().map_or(0, Map::size)
    }
}

impl SourceCache {
    /// Has the next lookup try again for the files that have no map, since one may have been too slow.
    pub fn forget_failures(&mut self) {
        self.files.retain(|_, file| file.map.is_some());
    }

    fn keep(&mut self, key: &str, file: LoadedFile) -> Arc<LoadedFile> {
        let size: usize = self.files.values().map(|file| file.size()).sum();
        if size > MOST_CACHED_BYTES || self.files.len() >= MOST_CACHED_FILES {
            self.files.clear();
        }
        let file = Arc::new(file);
        self.files.insert(key.into(), file.clone());
        file
    }
}

/// The sources of the current tab, for one reply.
pub(crate) struct Sources<'a> {
    loader: Loader<'a>,
    cache: &'a mut SourceCache,
    /// Nothing more is read after this.
    pub deadline: Instant,
}

impl<'a> Sources<'a> {
    pub fn new(
        browser: &'a BrowserHandle,
        settings: &'a Settings,
        files: &'a dyn FileStore,
        cache: &'a mut SourceCache,
        time: Duration,
    ) -> Self {
        let tab = browser.chosen_tab();
        let (page_url, count) =
            browser.journal.read_tab(&tab, |tab| (tab.url.clone(), tab.documents)).unwrap_or_default();
        let document = (tab.clone(), count);
        if cache.document != document {
            *cache = SourceCache { document, files: HashMap::new() };
        }
        Self { loader: Loader { browser, settings, files, tab, page_url }, cache, deadline: Instant::now() + time }
    }

    /// Returns the innermost calls that are in the author's own code or, if there are none, the innermost of all.
    pub async fn of_stack(&mut self, stack: &[CodePlace], most: usize) -> Vec<SourcePlace> {
        let mut own = Vec::new();
        let mut innermost = None;
        for call in stack {
            let place = self.of_place(call).await;
            if place.is_library {
                innermost.get_or_insert(place);
            } else if !own.contains(&place) {
                own.push(place);
            }
            if own.len() == most {
                break;
            }
        }
        if own.is_empty() { Vec::from_iter(innermost) } else { own }
    }

    pub async fn of_place(&mut self, place: &CodePlace) -> SourcePlace {
        let as_loaded = SourcePlace { line: Some(place.line.saturating_add(1)), ..self.whole_file(&place.url) };
        if as_loaded.is_library {
            return as_loaded;
        }
        let file = self.script(&place.url).await;
        let original = self.through_map(&file, place.line, place.column);
        original.unwrap_or_else(|| SourcePlace { code: quote(file.text.as_deref(), place.line), ..as_loaded })
    }

    /// Finds the place that is so many UTF-16 units into a script.
    pub async fn of_offset(&mut self, url: &str, offset: Option<usize>) -> SourcePlace {
        let whole_file = self.whole_file(url);
        let Some(offset) = offset.filter(|_| !whole_file.is_library) else { return whole_file };
        let file = self.script(url).await;
        // An offset counts from the start of its own script, which in a document could be any of several.
        let Some(text) = file.text.as_ref().filter(|_| !file.is_document) else { return whole_file };
        let mut place = CodePlace { url: url.into(), line: 0, column: 0 };
        for unit in text.encode_utf16().take(offset) {
            if unit == u16::from(b'\n') {
                place.line += 1;
                place.column = 0;
            } else {
                place.column += 1;
            }
        }
        self.of_place(&place).await
    }

    pub async fn of_declaration(&mut self, sheet: &StyleSheet, (line, column): (u32, u32)) -> SourcePlace {
        let mut as_loaded = self.whole_file(&sheet.url);
        if sheet.url.is_empty() {
            as_loaded.file = sheet.owner.as_deref().unwrap_or("a sheet that a script made").into();
        }
        if sheet.is_edited {
            return as_loaded;
        }
        as_loaded.line = Some(sheet.first_line + line + 1);
        let Some(map_url) = &sheet.map_url else { return as_loaded };
        let file = self.map_of_sheet(&sheet.url, map_url).await;
        SourcePlace { code: None, ..self.through_map(&file, line, column).unwrap_or(as_loaded) }
    }

    fn through_map(&self, file: &LoadedFile, line: u32, column: u32) -> Option<SourcePlace> {
        let original = file.map.as_ref()?.look_up(line, column)?;
        let whole_file = self.whole_file(&original.url);
        let is_library = whole_file.is_library || original.is_ignored;
        let code = if is_library { None } else { quote(original.text, original.line) };
        Some(SourcePlace { line: Some(original.line.saturating_add(1)), code, is_library, ..whole_file })
    }

    /// Names a file without its query. Dependencies are known by their folder, as they are in browsers' own tools.
    fn whole_file(&self, url: &str) -> SourcePlace {
        let name = match url {
            "" => "a script with no address",
            _ if url.starts_with("data:") => "a data: address",
            _ => url.split(['?', '#']).next().unwrap_or_default(),
        };
        let in_library = name.rfind("node_modules/").map(|start| &name[start..]);
        let file = in_library.map_or_else(|| relative_url(name, &self.loader.page_url), PageText::from);
        SourcePlace { file, line: None, code: None, is_library: in_library.is_some() }
    }

    async fn script(&mut self, url: &str) -> Arc<LoadedFile> {
        if let Some(known) = self.cache.files.get(url) {
            return known.clone();
        }
        if Instant::now() >= self.deadline {
            return Arc::default();
        }
        let mut file = LoadedFile::default();
        let _ = timeout_at(self.deadline, self.loader.load_script(url, &mut file)).await;
        // A development server gives the same name to each new version of a script that it evaluates.
        if load::is_evaluated(url) { Arc::new(file) } else { self.cache.keep(url, file) }
    }

    async fn map_of_sheet(&mut self, sheet_url: &str, map_url: &str) -> Arc<LoadedFile> {
        let key = format!("{sheet_url} {map_url}");
        if let Some(known) = self.cache.files.get(&key) {
            return known.clone();
        }
        let base = if sheet_url.is_empty() { &self.loader.page_url } else { sheet_url };
        let map = timeout_at(self.deadline, self.loader.load_map(map_url, base)).await.ok().flatten();
        self.cache.keep(&key, LoadedFile { map, ..LoadedFile::default() })
    }
}

fn quote(text: Option<&str>, line: u32) -> Option<PageText> {
    let code = text?.lines().nth(line as usize)?.trim();
    let is_readable = !code.is_empty() && code.len() <= LONGEST_QUOTED_LINE;
    is_readable.then(|| code.into())
}
