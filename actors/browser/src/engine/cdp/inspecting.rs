//! Chromium's view behind a page. Each of its domains is on only for the length of one question.

use async_trait::async_trait;

use super::{Chromium, listeners, objects, styles};
use crate::engine::{EventListener, Inspecting, StyleRule};
use crate::error::Result;
use crate::model::{Frame, TabId};

#[async_trait]
impl Inspecting for Chromium {
    async fn expand_message(&self, tab: &TabId, arguments: &str) -> Result<String> {
        objects::expand(self.sessions(tab), arguments).await
    }

    async fn script_source(&self, tab: &TabId, name: &str) -> Result<Option<String>> {
        listeners::script_source(&self.host, &self.session(tab)?, name).await
    }

    async fn style_rules(&self, frame: &Frame, element: &str) -> Result<Vec<Vec<StyleRule>>> {
        styles::rules(&self.host, frame, element).await
    }

    async fn listeners(&self, frame: &Frame, elements: &[String]) -> Result<Vec<Vec<EventListener>>> {
        listeners::of_elements(&self.host, frame, elements).await
    }
}
