//! The server around the browsers: transports, sessions, monitoring and the command line.

mod behind_nginx;
mod blobs;
mod browser_settings;
mod command_line;
mod connections;
mod limits;
mod monitoring;
mod official_clients;
mod pools;
mod queries;
mod recovery;
mod saved_state;
mod sessions;
mod tool_list;
mod traces;
mod transports;
