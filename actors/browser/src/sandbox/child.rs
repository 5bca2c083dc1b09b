//! The sandbox's own side: an interpreter with three functions, which read a line, write a line, and compile.

use std::error::Error;
use std::io::{self, Write};

use rquickjs::context::EvalOptions;
use rquickjs::{Context, Ctx, Function, Runtime, Value};
use troupe_platform as platform;

use super::{PROCESSOR_TIME, SCRIPT_MEMORY};
use crate::scripts::SANDBOX;

/// The main thread of a Windows program has a stack of 1 MB.
const SCRIPT_STACK: usize = 700 << 10;

/// Hands each line of the input to the script's library, until the input ends.
pub(crate) fn serve() -> Result<(), Box<dyn Error>> {
    platform::limit_this_process(2 * SCRIPT_MEMORY as u64, PROCESSOR_TIME);
    platform::confine_this_process()?;
    let runtime = Runtime::new()?;
    runtime.set_memory_limit(SCRIPT_MEMORY);
    runtime.set_max_stack_size(SCRIPT_STACK);
    Context::full(&runtime)?.with(|context| {
        let globals = context.globals();
        globals.set("readLine", Function::new(context.clone(), read_line)?)?;
        globals.set("writeLine", Function::new(context.clone(), write_line)?)?;
        globals.set("compile", Function::new(context.clone(), compile)?)?;
        let deliver: Function = context.eval(format!("({})()", *SANDBOX))?;
        while let Some(line) = read_line() {
            deliver.call::<_, ()>((line,))?;
            context.drain_jobs().map_err(|error| error.to_string())?;
        }
        Ok(())
    })
}

fn read_line() -> Option<String> {
    io::stdin().lines().next()?.ok()
}

fn write_line(line: String) {
    let _ = writeln!(io::stdout(), "{line}");
}

/// Evaluates the client's source under a name of its own, by which its lines are found in a stack trace.
fn compile<'js>(context: Ctx<'js>, source: String) -> rquickjs::Result<Value<'js>> {
    let mut options = EvalOptions::default();
    options.strict = false;
    options.filename = Some("script".into());
    context.eval_with_options(source, options)
}
