//! What the tools do in a page. The same stories run on each engine.

mod busy;
mod capabilities;
mod claims;
mod clipboard;
mod code_editors;
mod documents;
mod dragging;
mod economy;
mod editors;
#[cfg(target_os = "linux")]
mod engine_table;
mod fields;
mod files;
#[cfg(target_os = "linux")]
mod folders;
mod hostile;
mod inspection;
mod lists;
mod names;
mod navigation;
mod pictures;
mod pointer;
mod reaching;
mod reading;
#[cfg(target_os = "linux")]
mod real_pages;
mod replies;
mod requests;
mod scripts;
mod snapshots;
mod source_maps;
mod speed;
mod styles;
#[cfg(target_os = "linux")]
mod undisturbed;
mod values;
mod visible;
#[cfg(target_os = "linux")]
mod windows;
