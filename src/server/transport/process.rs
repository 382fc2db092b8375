//! The server as a process: its standard output, its editor, and its end.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

/// Takes standard output for the protocol alone. Whatever else writes there from now on, such as
/// a native library, goes to standard error.
#[cfg(unix)]
pub fn take_stdout() -> io::Result<impl Write + Send> {
    use std::os::fd::AsFd;
    let private = io::stdout().as_fd().try_clone_to_owned()?;
    // SAFETY: both descriptors stay open, and the call touches no memory.
    if unsafe { libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(std::fs::File::from(private))
}

#[cfg(not(unix))]
pub fn take_stdout() -> io::Result<impl Write + Send> {
    Ok(io::stdout())
}

/// Lowers the priority of a thread that runs the model, and of those that it starts, so that a
/// keystroke does not queue behind them. Only Linux has a nice value for each thread.
pub fn give_way() {
    #[cfg(target_os = "linux")]
    // SAFETY: the call touches no memory.
    unsafe {
        libc::nice(5);
    }
}

#[cfg(unix)]
fn exists(process: u64) -> bool {
    libc::pid_t::try_from(process).is_ok_and(|process| {
        // SAFETY: signal 0 only asks whether the process is there.
        process > 0 && unsafe { libc::kill(process, 0) } == 0
    })
}

#[cfg(not(unix))]
fn exists(_process: u64) -> bool {
    false
}

/// Resolves when the editor has gone, for the case that another process holds our input open.
pub fn editor_gone(process: Option<u64>) -> impl Future<Output = ()> {
    // An editor outside our container was never visible, and that is no reason to stop.
    let visible = process.filter(|&process| exists(process));
    async move {
        let Some(process) = visible else { return std::future::pending().await };
        while exists(process) {
            tokio::time::sleep(Duration::from_secs(2)).await;
        }
    }
}

/// Ends the process without running ONNX Runtime's destructors under a thread that is still in it.
pub fn end(code: u8) -> ExitCode {
    #[cfg(unix)]
    // SAFETY: the protocol's output has been flushed, and nothing else needs cleaning up.
    unsafe {
        libc::_exit(code.into())
    }
    #[cfg(not(unix))]
    ExitCode::from(code)
}
