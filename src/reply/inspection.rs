//! Renders an inspected element: its box, what hides it, its styles and its listeners.

use std::fmt::Write;

use troupe_browser::actions::{Declared, ExplainedProperty, Handler, Inspection, Layout, Obstacle, ObstacleKind};
use troupe_browser::{PageText, Rect, RuleOrigin};

use super::Renderer;
use super::renderer::one_line;

const LONGEST_CSS: usize = 200;
const MOST_EVENTS_NAMED: usize = 6;

impl Renderer {
    pub(super) fn inspection(&self, inspection: &Inspection) -> String {
        let Inspection { layout, obstacle, obstacle_rule, properties, handlers } = inspection;
        let mut lines = vec![self.layout(layout)];
        lines.push(match obstacle {
            Some(obstacle) => self.obstacle(obstacle, layout),
            None => "It is visible, and a pointer reaches it.".into(),
        });
        lines.extend(obstacle_rule.iter().map(|rule| format!("  by {}", self.declared(rule))));
        lines.extend(properties.iter().map(|property| self.property(property)));
        match handlers.as_deref() {
            Some([]) => lines.push("It has no listener of its own.".into()),
            Some(handlers) => {
                lines.push("Listeners:".into());
                lines.extend(handlers.iter().map(|handler| format!("- {}", self.handler(handler))));
            }
            None => {}
        }
        lines.join("\n")
    }

    fn css(&self, text: &PageText) -> String {
        one_line(&self.data(text), LONGEST_CSS)
    }

    fn layout(&self, Layout { subject, area, edges }: &Layout) -> String {
        let subject = self.tagged(subject);
        let Some(Rect { x, y, width, height }) = area else { return format!("{subject} has no box.") };
        let [x, y, width, height] = [x, y, width, height].map(|length| (length * 10.0).round() / 10.0);
        let edges: String = edges.iter().map(|edge| format!("; {}", self.css(edge))).collect();
        format!("{subject} is {width}x{height}, at {x}, {y}{edges}.")
    }

    fn obstacle(&self, Obstacle { kind, culprit }: &Obstacle, layout: &Layout) -> String {
        const UNSEEN: &str = "It cannot be seen";
        const UNCLICKABLE: &str = "It cannot be clicked";
        let is_itself = culprit.element.number == layout.subject.element.number;
        let name = self.tagged(culprit);
        let who = if is_itself { "it".into() } else { format!("its ancestor {name}") };
        match kind {
            ObstacleKind::DisplayNone => format!("{UNSEEN}: {who} has display: none."),
            ObstacleKind::ClosedDetails => format!("{UNSEEN}: {who} is closed."),
            ObstacleKind::ContentHidden => format!("{UNSEEN}: {who} has content-visibility: hidden."),
            ObstacleKind::Unslotted => format!("{UNSEEN}: {who} has a shadow root with no slot for it."),
            ObstacleKind::Invisible => format!("{UNSEEN}: {who} has its visibility off."),
            ObstacleKind::Transparent => format!("{UNSEEN}: {who} has opacity: 0."),
            ObstacleKind::NoSize => format!("{UNSEEN}: {who} has no width or no height."),
            ObstacleKind::Clipped => format!("{UNSEEN}: {who} cuts it off."),
            ObstacleKind::OffPage => format!("{UNSEEN}: {who} is placed where no scrolling reaches it."),
            ObstacleKind::Inert => format!("{UNCLICKABLE}: {who} is inert."),
            ObstacleKind::Disabled => format!("{UNCLICKABLE}: {who} is disabled."),
            ObstacleKind::NoPointerEvents => format!("{UNCLICKABLE}: {who} has pointer-events: none."),
            ObstacleKind::BehindModal => format!("{UNCLICKABLE}: it is behind the modal {name}."),
            ObstacleKind::Covered => format!("{UNCLICKABLE}: {name} covers it."),
            ObstacleKind::ScrolledAway => {
                format!("It is scrolled out of view in {name}. Whether anything would cover it there is not known.")
            }
        }
    }

    fn property(
        &self,
        ExplainedProperty { name, value, is_animated, winners, overridden }: &ExplainedProperty,
    ) -> String {
        let Some(value) = value else { return format!("{}: the browser knows no such property.", self.css(name)) };
        let value = if value.is_empty() { "(no single value)".into() } else { self.css(value) };
        let mut text = format!("{}: {value}", self.css(name));
        if *is_animated {
            text += "\n  by an animation or a transition, at the moment";
        }
        if winners.as_ref().is_some_and(Vec::is_empty) {
            text += "\n  no rule sets it";
        }
        for winner in winners.iter().flatten() {
            let verb = if winner.is_inherited { "inherited from" } else { "by" };
            let _ = write!(text, "\n  {verb} {}", self.declared(winner));
        }
        for loser in overridden {
            let _ = write!(text, "\n  overrides {}", self.declared(loser));
        }
        text
    }

    /// `.card .primary { color: blue } at /app.css:12`
    fn declared(&self, Declared { origin, selector, conditions, text, place, .. }: &Declared) -> String {
        let owner = match origin {
            RuleOrigin::Browser => format!("the browser's own {}", self.css(selector)),
            RuleOrigin::Attribute => "an attribute".into(),
            RuleOrigin::StyleAttribute => "the style attribute".into(),
            RuleOrigin::Sheet => self.css(selector),
        };
        let mut line = format!("{owner} {{ {} }}", self.css(text));
        for condition in conditions.iter().take(3) {
            let _ = write!(line, " in {}", self.css(condition));
        }
        if let Some(place) = place {
            let _ = write!(line, " at {}", self.file_and_line(place));
        }
        line
    }

    /// `click at /src/cart.js:12: function pay() {`
    pub(super) fn handler(&self, Handler { events, place, ancestor }: &Handler) -> String {
        let names: Vec<_> =
            events.iter().take(MOST_EVENTS_NAMED).map(|event| one_line(&self.prose(event), 40)).collect();
        let mut text = names.join(", ");
        if events.len() > MOST_EVENTS_NAMED {
            let _ = write!(text, " and {} more", events.len() - MOST_EVENTS_NAMED);
        }
        if let Some(ancestor) = ancestor {
            let _ = write!(text, " on its ancestor {}", self.tagged(ancestor));
        }
        format!("{text} at {}", self.place(place))
    }
}
