//! Stands in for Chromium under Wine, which can run no real one. `scripts/check-platforms` builds it.
//!
//! It takes its debugging pipes as Chromium does on Windows, and carries their bytes to `tests/wine/relay.js`, which
//! runs a Linux Chromium with the same flags. It also starts a helper that only the job object can end.

#[cfg(windows)]
#[allow(unsafe_code)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use std::fs::File;
    use std::io::{Write, copy};
    use std::os::windows::io::{FromRawHandle, RawHandle};

    let flags: Vec<String> = std::env::args().skip(1).collect();
    let Some(pipes) = flags.iter().find_map(|flag| flag.strip_prefix("--remote-debugging-io-pipes=")) else {
        // This is the helper. It outlasts any test, and not the machine.
        std::thread::sleep(std::time::Duration::from_secs(600));
        return Ok(());
    };
    let (input, output) = pipes.split_once(',').ok_or("expected two handles")?;
    // SAFETY: The process has inherited these handles, and nothing else in it knows them.
    let adopt = |number: usize| unsafe { File::from_raw_handle(number as RawHandle) };
    let mut input = adopt(input.parse()?);
    let mut output = adopt(output.parse()?);
    std::process::Command::new(std::env::current_exe()?).spawn()?;

    let mut to_relay = std::net::TcpStream::connect(std::env::var("STAND_IN_RELAY")?)?;
    to_relay.set_nodelay(true)?;
    let mut from_relay = to_relay.try_clone()?;
    write!(to_relay, "{}\0", flags.join("\n"))?;
    std::thread::spawn(move || copy(&mut input, &mut to_relay));
    copy(&mut from_relay, &mut output)?;
    Ok(())
}

#[cfg(not(windows))]
fn main() {
    eprintln!("This program is only of use under Wine.");
}
