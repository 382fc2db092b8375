//! Downloads from a local server that cuts off, stalls and lies.

use std::{
    io::{BufRead, BufReader, Read},
    net::TcpListener,
    sync::{Arc, Mutex},
    thread,
};

use super::*;
use crate::cancel::Cancelled;

const BODY: &[u8] = b"0123456789";

#[derive(Clone, Copy)]
enum Reply {
    /// These bytes, from the offset asked for.
    Ranged(&'static [u8]),
    /// These bytes, whatever was asked for, under a header that promises all of `BODY`.
    Whole(&'static [u8]),
    Missing,
    /// This status, with leave to ask again at once.
    Busy(u16),
    Stall,
}

struct Mock {
    url: String,
    folder: tempfile::TempDir,
    /// The offset of each request.
    offsets: Arc<Mutex<Vec<usize>>>,
}

impl Mock {
    fn new(replies: &'static [Reply]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/file", listener.local_addr().unwrap());
        let offsets = Arc::new(Mutex::new(Vec::new()));
        let seen = offsets.clone();
        thread::spawn(move || {
            for (reply, stream) in replies.iter().zip(listener.incoming()) {
                let mut stream = stream.unwrap();
                let head = BufReader::new(&stream)
                    .lines()
                    .map(Result::unwrap)
                    .take_while(|line| !line.is_empty());
                let range = |line: String| {
                    line.to_lowercase()
                        .strip_prefix("range: bytes=")?
                        .trim_end_matches('-')
                        .parse::<usize>()
                        .ok()
                };
                let offset: usize = head.filter_map(range).sum();
                seen.lock().unwrap().push(offset);
                let (status, length, bytes) = match *reply {
                    Reply::Ranged(bytes) => {
                        (if offset > 0 { 206 } else { 200 }, bytes.len() - offset, &bytes[offset..])
                    }
                    Reply::Whole(bytes) => (200, BODY.len(), bytes),
                    Reply::Missing => (404, 0, &[][..]),
                    Reply::Busy(status) => (status, 0, &[][..]),
                    Reply::Stall => return drop(stream.read(&mut [0])),
                };
                write!(
                    stream,
                    "HTTP/1.1 {status} X\r\nRetry-After: 0\r\nContent-Length: {length}\r\n\r\n"
                )
                .unwrap();
                stream.write_all(bytes).unwrap();
            }
        });
        Self { url, folder: tempfile::tempdir().unwrap(), offsets }
    }

    fn get_with(&self, patience: u64, cancel: &Cancel) -> Result<Vec<u8>> {
        let target = self.folder.path().join("file");
        let Digest { bytes, sha256 } = Digest::of(BODY);
        let request = Request {
            patience: Duration::from_secs(patience),
            ..Request::new(&self.url, "file", Some(&sha256), Size::Exactly(bytes))
        };
        let result = download(&request, &target, &(), cancel);
        assert_eq!(target.exists(), result.is_ok(), "only a whole file gets the name");
        result.map(|_| fs::read(target).unwrap())
    }

    fn get(&self) -> Result<Vec<u8>> {
        self.get_with(60, &Cancel::default())
    }

    fn offsets(&self) -> Vec<usize> {
        self.offsets.lock().unwrap().clone()
    }
}

#[test]
fn a_download_that_is_cut_off_or_turned_away_continues() {
    let mock = Mock::new(&[
        Reply::Whole(b"0123"),
        Reply::Busy(503),
        Reply::Busy(429),
        Reply::Ranged(BODY),
    ]);
    assert_eq!((mock.get().unwrap(), mock.offsets()), (BODY.to_vec(), vec![0, 4, 4, 4]));
}

#[test]
fn it_starts_again_if_the_server_cannot_continue_or_the_first_part_was_bad() {
    let cannot = Mock::new(&[Reply::Whole(b"0123"), Reply::Whole(BODY)]);
    let bad = Mock::new(&[Reply::Whole(b"xxxx"), Reply::Ranged(BODY), Reply::Ranged(BODY)]);
    for mock in [cannot, bad] {
        assert_eq!(mock.get().unwrap(), BODY);
    }
}

#[test]
fn a_server_that_stays_busy_is_given_up_on() {
    let mock = Mock::new(&[Reply::Busy(500); 5]);
    assert!(mock.get().unwrap_err().to_string().contains("500"));
    assert_eq!(mock.offsets().len(), 4);
}

#[test]
fn a_wrong_file_is_refused() {
    let mock = Mock::new(&[
        Reply::Missing,
        Reply::Ranged(b"9876543210"),
        Reply::Ranged(b"0123456789 and more"),
    ]);
    for cause in ["404", "a different file", "more than the 10 bytes"] {
        let error = format!("{:#}", mock.get().unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_stalled_server_is_given_up_on_or_cancelled() {
    let error = Mock::new(&[Reply::Stall]).get_with(1, &Cancel::default()).unwrap_err();
    assert_eq!(error.to_string(), "the server sent nothing for 1 s");
    let cancel = Cancel::default();
    cancel.cancel();
    assert!(Mock::new(&[Reply::Stall]).get_with(600, &cancel).unwrap_err().is::<Cancelled>());
}

#[test]
fn two_at_once_download_once() {
    let mock = Mock::new(&[Reply::Ranged(BODY)]);
    thread::scope(|scope| {
        for download in [scope.spawn(|| mock.get()), scope.spawn(|| mock.get())] {
            assert_eq!(download.join().unwrap().unwrap(), BODY);
        }
    });
    assert_eq!(mock.offsets(), [0]);
}

#[test]
fn a_redirect_never_gives_up_encryption() {
    let from = url::Url::parse("https://example.com/a/b").unwrap();
    assert_eq!(http::redirect(&from, "../c").unwrap().as_str(), "https://example.com/c");
    let error = http::redirect(&from, "http://example.com/a/b").unwrap_err();
    assert_eq!(error.to_string(), "the server redirected from https to http");
}
