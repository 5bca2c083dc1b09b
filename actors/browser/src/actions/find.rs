//! Searches the whole of a page's snapshot and, if that has no match, the other rows of its virtual lists.

use regex::Regex;

use super::list_search::{scroll_to_match, virtual_lists};
use crate::error::Result;
use crate::page::{Coverage, Note, Page, Reader, ViewOptions, operations};
use crate::selector::Selector;
use crate::snapshot::{Excerpt, Node, excerpts, size_of};
use crate::text::LARGEST_RESULT;

const MOST_UNSEARCHED_LISTED: usize = 3;

operations! {
    /// Says whether the document has a list that is long enough for the sieve.
    hasLongList: HasLongList {} -> bool;
}

#[derive(Clone, Debug)]
pub struct Find {
    pub pattern: Regex,
    /// The words that the pattern was made from, if it was.
    pub literal: Option<String>,
    pub most: Option<usize>,
}

#[derive(Debug)]
pub enum Found {
    Matches {
        total: usize,
        shown: usize,
        excerpts: Vec<Excerpt>,
    },
    /// The words run through several nodes, such as a text and a link. These are the nodes of their first match.
    AcrossNodes(Vec<Node>),
    /// These parts of the page may hold more than their nodes do.
    Nothing {
        unsearched: Vec<Node>,
    },
}

impl Found {
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Matches { excerpts, .. } => excerpts.iter().map(|excerpt| excerpt.line.len()).sum(),
            Self::AcrossNodes(nodes) | Self::Nothing { unsearched: nodes } => size_of(nodes),
        }
    }
}

pub(super) async fn find(page: &mut Page<'_>, find: Find) -> Result<Found> {
    let mut found = search_rendered(page, &find).await?;
    let mut lists = virtual_lists(page).await?;
    if matches!(found, Found::Nothing { .. }) && scroll_to_match(page, &mut lists, &find).await? {
        found = search_rendered(page, &find).await?;
    }

    let mut lists: Vec<_> = lists.into_iter().map(|(_, searched)| searched).collect();
    if let Found::Nothing { unsearched } = &mut found {
        // Each list is spoken of once: by its line if it was not scrolled, and otherwise by a note.
        let is_listed = |number| unsearched.iter().any(|node| node.reference() == Some(number));
        lists.retain(|searched| searched.coverage != Coverage::Rendered || !is_listed(searched.list.number));
        unsearched.retain(|node| lists.iter().all(|searched| node.reference() != Some(searched.list.number)));
    }
    for searched in lists {
        page.report.add(Note::ListSearched(searched));
    }
    Ok(found)
}

/// A page's nodes, and the indices of those that match.
struct Searched {
    nodes: Vec<Node>,
    matches: Vec<usize>,
}

/// Tries the quick way first, in which very long lists pass through a sieve. agent/sieve.js explains that.
async fn search_nodes(page: &mut Page<'_>, find: &Find) -> Result<Searched> {
    let has_long_list = async |page: &mut Page<'_>| page.script.call(&page.top(), HasLongList {}).await;
    if find.literal.is_some() && page.across_documents(has_long_list).await? {
        let sifted = search_view(page, &find.pattern, find.literal.clone()).await?;
        if !sifted.matches.is_empty() {
            return Ok(sifted);
        }
    }
    search_view(page, &find.pattern, None).await
}

async fn search_view(page: &mut Page<'_>, pattern: &Regex, sieve: Option<String>) -> Result<Searched> {
    // One batch of a sifted view may pass over any number of rows.
    let script = if sieve.is_some() { page.patient_script() } else { page.script.clone() };
    let options = ViewOptions { quiet: true, sieve, ..ViewOptions::default() };
    let read_all =
        async |page: &mut Page<'_>| Reader::read_start(&script, &page.top(), options.clone(), LARGEST_RESULT).await;
    let nodes = page.across_documents(read_all).await?;

    let mut matches = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        if pattern.is_match(&node.searchable_text()) {
            matches.push(index);
        }
        // A long search lets the other sessions on this thread run.
        tokio::task::consume_budget().await;
    }
    Ok(Searched { nodes, matches })
}

async fn search_rendered(page: &mut Page<'_>, find: &Find) -> Result<Found> {
    let Find { pattern, literal, most } = find;
    let Searched { nodes, mut matches } = search_nodes(page, find).await?;
    if matches.is_empty() {
        if let Some(nodes) = find_across_nodes(page, literal.as_deref()).await? {
            page.session.remember_refs(&nodes);
            return Ok(Found::AcrossNodes(nodes));
        }
        let unsearched = nodes.into_iter().filter(Node::may_hide_content).take(MOST_UNSEARCHED_LISTED);
        return Ok(Found::Nothing { unsearched: unsearched.collect() });
    }

    let total = matches.len();
    matches.truncate(most.unwrap_or(total));
    let (indices, excerpts): (Vec<_>, _) = excerpts(&nodes, &matches, pattern).into_iter().unzip();
    page.session.remember_refs(indices.into_iter().map(|index| &nodes[index]));
    Ok(Found::Matches { total, shown: matches.len(), excerpts })
}

async fn find_across_nodes(page: &Page<'_>, literal: Option<&str>) -> Result<Option<Vec<Node>>> {
    let Some(literal) = literal else { return Ok(None) };
    let Ok(located) = page.locate_now(&Selector::of_text(literal)).await else { return Ok(None) };
    let options = ViewOptions { root: Some(located.number()), ..ViewOptions::default() };
    let nodes = Reader::read_start(&page.script, located.frame(), options, page.settings.max_reply_chars).await?;
    Ok(Some(nodes).filter(|nodes| !nodes.is_empty()))
}
