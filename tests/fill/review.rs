//! Reviewing what is left: `values`, `--strict`, `--report` and `--ask`.

use super::*;

#[test]
fn corrected_values_fill_every_blank_that_they_name() {
    let template = "Dear [Name], pay $___ by [Date] or $___ by [Date].\n\nPaid: [yes/no]. Sent: [yes/no].\n\nDue: [DD/MM/YYYY]\n\nThanks, {{client}} and {{client}}.\n";
    let folder = Folder::new().with("t.md", template).with("n.yaml", "client: 'A: \"b\" #c'");
    let printed = run(&mut folder.lacuna(&["values", "t.md", "--notes", "n.yaml"]));
    assert!(printed.text().contains("# from n.yaml:1\nclient: "), "{}", printed.text());
    let mut answers = ["Ada", "5", "1 May", "6", "2 May", "yes", "no", "04/05/2027"].into_iter();
    let correct = |line: &str| {
        if line.ends_with(':') && !line.starts_with('#') {
            format!("{line} {}\n", answers.next().unwrap())
        } else {
            format!("{line}\n")
        }
    };
    let folder = folder.with("v.yaml", printed.text().lines().map(correct).collect::<String>());
    assert_eq!(
        folder.by_keys(&["t.md", "--notes", "v.yaml", "--strict"]).text(),
        "Dear Ada, pay $5 by 1 May or $6 by 2 May.\n\nPaid: yes. Sent: no.\n\nDue: 04/05/2027\n\nThanks, A: \"b\" #c and A: \"b\" #c.\n"
    );
}

#[test]
fn the_report_links_each_fill_and_keeps_text_as_text() {
    let folder = Folder::new()
        .with("t.txt", "<b>{{client}} owes {{fee}}.")
        .with("n.yaml", "client: '\"><script>x</script>'\nfee:");
    let arguments = ["t.txt", "--notes", "n.yaml", "--strict", "--report"];
    assert_eq!(folder.by_keys(&[&arguments[..], &["r.html"]].concat()).status, 1);
    let page = fs::read_to_string(folder.path("r.html")).unwrap();
    assert!(
        !page.contains("<script") && !page.contains("<b>") && !page.contains("http:"),
        "{page}"
    );
    assert!(
        page.contains(
            r##"<mark class="copied" title="n.yaml:1"><a href="#n0">&quot;&gt;&lt;script"##
        ) && page.contains(r#"<p id="n0""#)
    );
    assert!(page.contains(r#"<mark class="left" title="not found in the notes">"#));
    folder.by_keys(&[&arguments[..], &["n.yaml"]].concat()).fails(&["n.yaml is an input"]);
}

#[cfg(unix)]
mod terminal {
    use std::{
        fs::File,
        io::{Read, Write},
        os::{fd::FromRawFd, unix::process::CommandExt},
        ptr::null_mut,
    };

    use super::*;

    /// Runs a command in a pseudo-terminal, and types each of `keys` after its prompt.
    fn typed(mut command: Command, keys: &[&str]) -> (i32, String) {
        let (mut master, mut slave) = (0, 0);
        // SAFETY: both descriptors are new, and the child only makes the terminal its own.
        let (mut master, slave) = unsafe {
            assert_eq!(
                libc::openpty(&mut master, &mut slave, null_mut(), null_mut(), null_mut()),
                0
            );
            libc::fcntl(slave, libc::F_SETFD, libc::FD_CLOEXEC);
            command.pre_exec(|| {
                libc::setsid();
                libc::ioctl(0, libc::TIOCSCTTY as _, 0);
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                Ok(())
            });
            (File::from_raw_fd(master), File::from_raw_fd(slave))
        };
        let mut child = command
            .stdin(slave.try_clone().unwrap())
            .stdout(slave.try_clone().unwrap())
            .stderr(slave)
            .spawn()
            .unwrap();
        drop(command);
        let (mut screen, mut keys, mut byte) = (Vec::new(), keys.iter(), [0]);
        while let Ok(1) = master.read(&mut byte) {
            screen.push(byte[0]);
            if screen.ends_with(b"\n> ") {
                master.write_all(keys.next().unwrap().as_bytes()).unwrap();
            }
        }
        (child.wait().unwrap().code().unwrap(), String::from_utf8(screen).unwrap())
    }

    #[test]
    fn each_value_is_asked_for_once_and_ctrl_c_loses_no_answer() {
        let folder = Folder::new()
            .with("t.md", "{{venue}} and {{venue}}, for {{seats}} on {{day}} at {{time}}.\n")
            .with("a.yaml", "venue: Barn\nseats:\nday:\ntime:")
            .with("b.yaml", "venue: Hall");
        let command = folder.lacuna(&[
            "fill", "t.md", "--notes", "a.yaml", "--notes", "b.yaml", "--model", "absent", "--ask",
            "--write",
        ]);
        let (status, screen) = typed(command, &["2\n", "2\n", "\n", "\x03"]);
        assert!(screen.contains("2. Hall    b.yaml:1") && screen.contains("[4/4]"), "{screen}");
        assert_eq!(
            (status, fs::read_to_string(folder.path("t.md")).unwrap()),
            (130, "Hall and Hall, for 2 on {{day}} at {{time}}.\n".into())
        );
    }

    #[test]
    fn a_terminal_gets_the_text_of_a_word_document() {
        use crate::word::sample::{file, line};
        let folder = Folder::new()
            .with("t.docx", file("document", &line("Hi {name}."), ""))
            .with("n.yaml", "name: Ada");
        let (status, screen) = typed(folder.lacuna(&["fill", "t.docx", "--notes", "n.yaml"]), &[]);
        assert!(status == 0 && screen.contains("Hi Ada.") && !screen.contains("PK"), "{screen}");
    }
}

#[test]
fn corrected_values_outrank_the_notes_that_they_came_from() {
    let folder = Folder::new()
        .with("t.md", "[Client Name] pays [Fee] ([Fee in words]).")
        .with("n.yaml", "client_name: Acme\nfee: $5")
        .with("v.yaml", "# The values of t.md.\nClient Name: Acme Ltd\nFee:\nFee in words:");
    let outcome = folder.by_keys(&["t.md", "--notes", "n.yaml", "--notes", "v.yaml"]);
    assert_eq!(outcome.text(), "Acme Ltd pays $5 (five dollars).");
}
