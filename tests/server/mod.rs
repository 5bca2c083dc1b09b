//! The server around the browsers: transports, sessions, monitoring and the command line.

mod command_line;
mod monitoring;
mod official_clients;
mod sessions;
mod tool_list;
mod transports;
