//! The server around the browsers: transports, sessions, monitoring and the command line.

mod behind_nginx;
mod command_line;
mod limits;
mod monitoring;
mod official_clients;
mod recovery;
mod saved_state;
mod sessions;
mod tool_list;
mod transports;
