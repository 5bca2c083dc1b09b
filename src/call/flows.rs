//! Saves, lists, shows, deletes and exports flows.

use std::path::PathBuf;
use std::sync::Arc;

use troupe_actors::Refusal;
use troupe_actors::registry::OpenSession;
use troupe_actors::session::Request;
use troupe_actors::store::profiles::ProfileName;
use troupe_actors::store::{SessionFiles, write_atomically};
use troupe_browser::{FileSource, FileStore, NewFile, Placement, StoredFile, lock, off_thread};

use super::{Follower, ToolCall};
use crate::flow::{Flow, LARGEST_FILE, MOST_STEPS, Store, Values};
use crate::record::test_of_flow;
use crate::reply::{Reply, ReplyBody, Wording, flows, sessions};
use crate::server::Conversation;
use crate::tools::{FlowCommand, FlowSource};

/// A flow that has been read and checked.
pub(super) struct Loaded {
    pub flow: Flow,
    pub text: String,
    /// What replies call it.
    pub title: String,
    place: Place,
}

enum Place {
    Store(ProfileName),
    File(PathBuf),
    Blob,
}

/// A reply's text and its file, or the sentence that says why there is none.
type Managed = Result<(String, Option<StoredFile>), String>;

impl<F: Follower> ToolCall<'_, F> {
    pub(super) async fn manage_flows(&mut self, command: FlowCommand) -> Result<Reply, Refusal> {
        // This waits for the calls that were sent before, so that they are in the log.
        let (conversation, answer) = self.submit(Request::Wait).await?;
        let store = self.flow_store();
        let managed = match command {
            FlowCommand::Run(source, values) => {
                conversation.renderer.postpone(&answer, &conversation.leftovers);
                return match self.load_flow(source, &conversation).await {
                    Ok(loaded) => self.replay(loaded, values, conversation).await,
                    Err(problem) => Ok(Reply::failure(conversation.renderer.mask(problem))),
                };
            }
            FlowCommand::Save { name, filename, values, last } => {
                self.save_flow(name, filename, values, last, &conversation).await
            }
            FlowCommand::List => Ok((flows::list(&off_thread(move || store.names()).await), None)),
            FlowCommand::Show(source) => {
                self.load_flow(source, &conversation).await.map(|loaded| (loaded.flow.to_yaml(), None))
            }
            FlowCommand::Delete(name) => {
                off_thread(move || store.delete(&name).map(|()| (flows::deleted(&name.to_string()), None))).await
            }
            FlowCommand::Export { source, filename } => self.export_flow(source, filename, &conversation).await,
        };
        let file = managed.as_ref().ok().and_then(|(_, file)| file.clone());
        let wording = Wording::custom(|_, context| {
            Some(match managed {
                Ok((text, _)) => ReplyBody::Text { head: context.lines(|_| true).join("\n"), body: text },
                Err(problem) => ReplyBody::Failure(problem),
            })
        });
        let mut reply = self.render(conversation, answer, wording, None).await;
        reply.files.extend(file);
        Ok(reply)
    }

    /// The session is kept, and its id given, only if a flow runs in it.
    pub(super) async fn manage_flows_in_new_session(&mut self, command: FlowCommand) -> Result<Reply, Refusal> {
        let opened = self.server.registry.send(OpenSession(self.caller.clone())).await??;
        self.session = Some(opened.id);
        if !matches!(command, FlowCommand::Run(..)) {
            return self.manage_flows(command).await;
        }
        self.preface.push(sessions::new_session(opened.id));
        let reply = self.manage_flows(command).await?;
        // A reply that was refused before any step has not taken up the line with the id.
        if self.preface.is_empty() {
            opened.keep();
        }
        Ok(reply)
    }

    fn flow_store(&self) -> Store {
        Store::of(&self.caller.owner, &self.server.config.flags.data_dir())
    }

    fn session_files(&self, conversation: &Conversation) -> SessionFiles {
        self.server.files.of(self.caller.owner.clone(), conversation.session.id)
    }

    async fn write_file(&self, name: String, text: String, conversation: &Conversation) -> Result<StoredFile, String> {
        let file = NewFile { name, placement: Placement::Workspace, bytes: text.into() };
        self.session_files(conversation).store(file).await.map_err(|error| conversation.renderer.error(&error))
    }

    async fn save_flow(
        &self,
        name: Option<ProfileName>,
        filename: Option<String>,
        values: Values,
        last: Option<usize>,
        conversation: &Arc<Conversation>,
    ) -> Managed {
        let logged = lock(&conversation.flow_log).latest(last)?;
        let renderer = conversation.renderer.clone();
        let secrets = self.server.secrets.used_by(self.caller.owner.name());
        let flow = off_thread(move || Flow::new(logged, values, &Vec::from_iter(secrets.names()), &renderer)).await?;
        let text = flow.to_yaml();
        if text.len() > LARGEST_FILE || flow.steps.len() > MOST_STEPS {
            return Err(flows::too_long(MOST_STEPS, LARGEST_FILE));
        }
        let mut file = None;
        if let Some(filename) = filename {
            file = Some(self.write_file(filename, text.clone(), conversation).await?);
        }
        let mut has_replaced = false;
        if let Some(name) = name.clone() {
            let store = self.flow_store();
            has_replaced = off_thread(move || store.write(&name, &text)).await?;
        }
        lock(&conversation.flow_log).mark_saved();
        let saved = flows::Saved {
            name: name.map(|name| name.to_string()),
            has_replaced,
            file: file.as_ref(),
            steps: flow.steps.iter().map(|step| step.summary()).collect(),
            parameters: &flow.parameters,
        };
        Ok((saved.text(), file))
    }

    /// Reads a flow, and checks that each step is a call that this server can make.
    pub(super) async fn load_flow(&self, source: FlowSource, conversation: &Conversation) -> Result<Loaded, String> {
        let files = self.session_files(conversation);
        let worded = |error| conversation.renderer.error(&error);
        let (title, text, place) = match source {
            FlowSource::Named(name) => {
                let (store, wanted) = (self.flow_store(), name.clone());
                (name.to_string(), off_thread(move || store.read(&wanted)).await?, Place::Store(name))
            }
            FlowSource::File(name) => {
                let (path, place) = match FileSource::from(name.clone()) {
                    FileSource::Uri { uri, .. } => (files.find(&uri).await.map_err(worded)?.1, Place::Blob),
                    source => {
                        let path = files.provide(&source, &std::env::temp_dir()).await.map_err(worded)?;
                        (path.clone(), Place::File(path))
                    }
                };
                (name, off_thread(move || Store::read_file(&path)).await?, place)
            }
        };
        let catalog = self.server.catalog.clone();
        off_thread(move || {
            let unfit = |problem: String| flows::unfit(&title, &problem);
            let flow = Flow::parse(&text).map_err(unfit)?;
            for (index, step) in flow.steps.iter().enumerate() {
                let place = || Flow::place_of_step(&text, index);
                catalog.check_step(step).map_err(|problem| unfit(format!("{}: {problem}", place())))?;
            }
            Ok(Loaded { flow, text, title, place })
        })
        .await
    }

    /// Writes a flow's new text where the flow came from, unless someone has changed it meanwhile.
    pub(super) async fn rewrite_flow(&self, loaded: Loaded, text: String) -> bool {
        let store = self.flow_store();
        let is_unchanged = move |present: Result<String, String>| present.is_ok_and(|present| present == loaded.text);
        off_thread(move || match loaded.place {
            Place::Store(name) => is_unchanged(store.read(&name)) && store.write(&name, &text).is_ok(),
            Place::File(path) => {
                is_unchanged(Store::read_file(&path)) && write_atomically(&path, text.as_bytes()).is_ok()
            }
            Place::Blob => false,
        })
        .await
    }

    async fn export_flow(&self, source: FlowSource, filename: Option<String>, conversation: &Conversation) -> Managed {
        let Loaded { flow, title, .. } = self.load_flow(source, conversation).await?;
        let test_id = &self.server.layout.instance(self.server.layout.anywhere()).settings.test_id_attribute;
        let code = test_of_flow(&flow, &title, &self.server.catalog, test_id)?;
        let Some(filename) = filename else { return Ok((code, None)) };
        let file = self.write_file(filename, code, conversation).await?;
        Ok((flows::exported(&file), Some(file)))
    }
}
