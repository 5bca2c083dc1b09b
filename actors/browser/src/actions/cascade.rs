//! Works out which declaration sets each property of an element, and which ones it overrides.

use std::collections::HashMap;

use serde::Deserialize;

use crate::engine::{RuleOrigin, StyleDeclaration, StyleRule};
use crate::error::Result;
use crate::model::{Ability, Frame, SourcePlace};
use crate::page::{Page, operations};
use crate::scripts;
use crate::sources::Sources;
use crate::text::PageText;

/// When no property is asked for, this many of those that the author's rules set are given.
const MOST_UNASKED: usize = 12;
const MOST_WINNERS: usize = 4;
const MOST_OVERRIDDEN: usize = 3;

operations! {
    propertyFacts: PropertyFacts { target: u64, names: Vec<String> } -> Vec<Facts>;
}

#[derive(Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct Facts {
    value: PageText,
    /// The physical properties that it stands for. There are none if the browser does not know the name.
    longhands: Vec<String>,
    is_inherited: bool,
    is_animated: bool,
}

#[derive(Debug)]
pub struct ExplainedProperty {
    pub name: PageText,
    /// The computed value. There is none if the browser knows no such property.
    pub value: Option<PageText>,
    /// An animation or a transition sets it at the moment, whatever the rules say.
    pub is_animated: bool,
    /// A shorthand can have a winner for each of its parts. This is `None` if the engine does not tell of rules.
    pub winners: Option<Vec<Declared>>,
    /// The author's declarations that lost, the strongest first.
    pub overridden: Vec<Declared>,
}

#[derive(Debug)]
pub struct Declared {
    pub origin: RuleOrigin,
    pub selector: PageText,
    /// The `@layer`, `@media` and such rules around it.
    pub conditions: Vec<PageText>,
    /// `color: red !important`
    pub text: PageText,
    pub place: Option<SourcePlace>,
    /// The rule matches an ancestor.
    pub is_inherited: bool,
}

/// One declaration in the cascade.
#[derive(Clone, Copy)]
struct Candidate<'r> {
    rule: &'r StyleRule,
    declaration: &'r StyleDeclaration,
    is_inherited: bool,
}

impl PartialEq for Candidate<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.declaration, other.declaration)
    }
}

/// Explains the named properties or, if none is named, those that the author's rules set on the element.
pub(super) async fn explain_properties(
    page: &mut Page<'_>,
    frame: &Frame,
    target: u64,
    mut asked: Vec<String>,
) -> Result<Vec<ExplainedProperty>> {
    let has_rules = page.engine().has(Ability::Inspect);
    let mut generations = Vec::new();
    if has_rules {
        let element = scripts::element(target);
        generations = page.patient_script().bounded(page.engine().inspecting()?.style_rules(frame, &element)).await?;
    }
    let mut candidates = Vec::new();
    for (generation, rules) in generations.iter().enumerate() {
        candidates.extend(strongest_first(rules, generation > 0));
    }
    if asked.is_empty() {
        asked = set_by_author(&candidates);
    }

    let mut names: Vec<String> = candidates.iter().map(|each| each.declaration.name.clone()).collect();
    names.extend(asked.iter().cloned());
    names.sort_unstable();
    names.dedup();
    let facts = page.script.call(frame, PropertyFacts { target, names: names.clone() }).await?;
    let facts: HashMap<String, Facts> = names.into_iter().zip(facts).collect();

    let mut sources = page.sources();
    let mut explained = Vec::new();
    for name in asked {
        let own_facts = facts.get(&name).cloned().unwrap_or_default();
        let (winners, overridden) = contest(&own_facts, &candidates, &facts);
        let winners = describe(&mut sources, winners, MOST_WINNERS).await;
        explained.push(ExplainedProperty {
            name: name.into(),
            value: Some(own_facts.value).filter(|_| !own_facts.longhands.is_empty()),
            is_animated: own_facts.is_animated,
            winners: has_rules.then_some(winners),
            overridden: describe(&mut sources, overridden, MOST_OVERRIDDEN).await,
        });
    }
    Ok(explained)
}

/// Orders the declarations for one element. The rules come with the weakest first.
///
/// Important declarations beat all others. Among them, the order of origins and of layers is reversed, but that of the
/// rules within one layer is not, and the `style` attribute still beats the author's sheets.
fn strongest_first(rules: &[StyleRule], is_inherited: bool) -> Vec<Candidate<'_>> {
    let layers = rules.chunk_by(|one, next| one.origin == next.origin && one.layer == next.layer);
    let mut by_importance: Vec<&StyleRule> = layers.flat_map(|layer| layer.iter().rev()).collect();
    by_importance.sort_by_key(|rule| (rule.origin != RuleOrigin::Browser, rule.origin != RuleOrigin::StyleAttribute));
    let important = by_importance.into_iter().map(|rule| (rule, true));
    let normal = rules.iter().rev().map(|rule| (rule, false));

    let mut ordered = Vec::new();
    for (rule, is_important) in important.chain(normal) {
        let declarations = rule.declarations.iter().rev().filter(|each| each.is_important == is_important);
        ordered.extend(declarations.map(|declaration| Candidate { rule, declaration, is_inherited }));
    }
    ordered
}

fn set_by_author(candidates: &[Candidate]) -> Vec<String> {
    let mut names = Vec::new();
    for Candidate { rule, declaration, is_inherited } in candidates {
        let is_wanted = !is_inherited && rule.origin != RuleOrigin::Browser && !declaration.name.starts_with("--");
        if is_wanted && !names.contains(&declaration.name) && names.len() < MOST_UNASKED {
            names.push(declaration.name.clone());
        }
    }
    names
}

/// Returns the declarations that win a property's parts, and those on the element itself that lose.
fn contest<'r>(
    property: &Facts,
    candidates: &[Candidate<'r>],
    facts: &HashMap<String, Facts>,
) -> (Vec<Candidate<'r>>, Vec<Candidate<'r>>) {
    let sets = |candidate: &Candidate, longhand: &String| {
        let name = &candidate.declaration.name;
        let resets_all = name == "all" && !longhand.starts_with("--");
        resets_all || facts.get(name).is_some_and(|facts| facts.longhands.contains(longhand))
    };
    let mut winners = Vec::new();
    for longhand in &property.longhands {
        let applies = |candidate: &&Candidate| property.is_inherited || !candidate.is_inherited;
        let winner = candidates.iter().filter(applies).find(|candidate| sets(candidate, longhand));
        if let Some(winner) = winner.filter(|winner| !winners.contains(*winner)) {
            winners.push(*winner);
        }
    }
    let has_lost = |candidate: &Candidate<'r>| {
        let is_in_contest = property.longhands.iter().any(|longhand| sets(candidate, longhand));
        let is_own = !candidate.is_inherited && candidate.rule.origin != RuleOrigin::Browser;
        is_in_contest && is_own && !winners.contains(candidate)
    };
    let overridden = candidates.iter().copied().filter(has_lost).collect();
    (winners, overridden)
}

async fn describe(sources: &mut Sources<'_>, candidates: Vec<Candidate<'_>>, most: usize) -> Vec<Declared> {
    let mut described = Vec::new();
    for Candidate { rule, declaration, is_inherited } in candidates.into_iter().take(most) {
        let place = match &rule.sheet {
            Some(sheet) => Some(sources.of_declaration(sheet, declaration.position).await),
            None => None,
        };
        let layer = Some(format!("@layer {}", rule.layer)).filter(|_| !rule.layer.is_empty());
        let importance = if declaration.is_important { " !important" } else { "" };
        described.push(Declared {
            origin: rule.origin,
            selector: rule.selector.as_str().into(),
            conditions: layer.iter().chain(&rule.conditions).map(|text| text.as_str().into()).collect(),
            text: format!("{}: {}{importance}", declaration.name, declaration.value).into(),
            place,
            is_inherited,
        });
    }
    described
}
