//! `--caps network`: mocked requests, going offline, and HTTP archives.

use schemars::JsonSchema;
use serde::Deserialize;
use troupe_browser::actions::{Action, Routing, SaveHar};
use troupe_browser::{Glob, Route};

use crate::config::parse_header;
use crate::tools::arguments::Parsed;
use crate::tools::catalog::{Definition, tool};
use crate::tools::{Catalog, Command, Effect, Tool};

pub(in crate::tools) fn tools() -> Vec<Definition> {
    vec![tool::<AddRoute>(), tool::<RouteList>(), tool::<Unroute>(), tool::<SetState>(), tool::<Har>()]
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum State {
    Online,
    Offline,
}

/// Answer the requests that match a pattern or, with neither status nor body, change their headers.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AddRoute {
    /// For the whole URL, such as **/api/users* or **/*.{png,jpg}.
    pattern: Parsed<Glob>,
    status: Option<u16>,
    body: Option<String>,
    content_type: Option<String>,
    /// Each "Name: value", for the answer or else for the request.
    #[serde(default)]
    headers: Vec<String>,
    /// Names to take out of the request, with commas between.
    remove_headers: Option<String>,
}

impl Tool for AddRoute {
    const NAME: &str = "browser_route";
    const EFFECT: Effect = Effect::Moves;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        if self.status.is_some_and(|status| !(200..600).contains(&status)) {
            return Err("status must be from 200 to 599".into());
        }
        let answer = (self.status.is_some() || self.body.is_some())
            .then(|| (self.status.unwrap_or(200), self.body.unwrap_or_default()));
        let lines = self.headers.into_iter().chain(self.content_type.map(|kind| format!("Content-Type: {kind}")));
        let headers = lines
            .map(|line| parse_header(&line).map_err(|problem| format!("headers: {problem}")))
            .collect::<Result<_, _>>()?;
        let remove_headers =
            self.remove_headers.iter().flat_map(|names| names.split(',')).map(|name| name.trim().into()).collect();
        Ok(Action::Routing(Routing::Add(Route { pattern: self.pattern.0, answer, headers, remove_headers })).into())
    }
}

/// List the routes.
#[derive(Deserialize, JsonSchema)]
struct RouteList {}

impl Tool for RouteList {
    const NAME: &str = "browser_route_list";
    const EFFECT: Effect = Effect::Reads;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::Routing(Routing::List).into())
    }
}

/// Remove the route with this pattern, or all.
#[derive(Deserialize, JsonSchema)]
struct Unroute {
    pattern: Option<String>,
}

impl Tool for Unroute {
    const NAME: &str = "browser_unroute";
    const EFFECT: Effect = Effect::Moves;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::Routing(Routing::Remove(self.pattern)).into())
    }
}

/// Take the browser offline, or back online.
#[derive(Deserialize, JsonSchema)]
struct SetState {
    state: State,
}

impl Tool for SetState {
    const NAME: &str = "browser_network_state_set";
    const EFFECT: Effect = Effect::Moves;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::Routing(Routing::Offline(self.state == State::Offline)).into())
    }
}

/// Save the tab's requests, with their bodies, as a HAR file.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Har {
    filename: Option<String>,
    /// Keep cookies and tokens in it.
    credentials: bool,
}

impl Tool for Har {
    const NAME: &str = "browser_network_har";
    const EFFECT: Effect = Effect::Reads;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::SaveHar(SaveHar { name: self.filename, keeps_credentials: self.credentials }).into())
    }
}
