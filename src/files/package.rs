//! The ZIP archive of an office file, and the XML parts in it.

use std::{
    collections::BTreeMap,
    io::{self, Cursor, Read, Write},
    sync::Arc,
};

use anyhow::{Context, Result, bail, ensure};
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

use super::{encoding::Encoding, xml::Xml};
use crate::edit::{self, Edit};

/// How much a file may unpack to, and one XML part of it.
const MAX_UNPACKED: u64 = 512 << 20;
const MAX_PART: u64 = 64 << 20;

pub struct Package {
    pub bytes: Arc<[u8]>,
    archive: ZipArchive<Cursor<Arc<[u8]>>>,
}

pub struct Part {
    pub name: String,
    pub xml: Xml,
    encoding: Encoding,
}

/// The parts that are new or changed, by name.
pub type Changed = BTreeMap<String, Vec<u8>>;

impl Part {
    pub fn encode_with(&self, edits: &[Edit]) -> Result<(String, Vec<u8>)> {
        Ok((self.name.clone(), self.encoding.encode(&edit::apply(&self.xml.text, edits))?))
    }
}

impl Package {
    /// Checks the size and the checksum of every entry.
    pub fn open(bytes: Arc<[u8]>) -> Result<Self> {
        const DAMAGED: &str = "its ZIP archive is damaged";
        let mut archive = ZipArchive::new(Cursor::new(bytes.clone())).context(DAMAGED)?;
        let mut total = 0_u64;
        for index in 0..archive.len() {
            let entry = archive.by_index_raw(index).context(DAMAGED)?;
            ensure!(!entry.encrypted(), "it is encrypted; save a copy without the password");
            total = total.saturating_add(entry.size());
            let (all, part) = (MAX_UNPACKED >> 20, MAX_PART >> 20);
            ensure!(total <= MAX_UNPACKED, "it unpacks to more than the limit of {all} MiB");
            ensure!(
                entry.size() <= MAX_PART || !entry.name_raw().ends_with(b".xml"),
                "a part of it unpacks to more than the limit of {part} MiB"
            );
        }
        for index in 0..archive.len() {
            let entry = archive.by_index(index).context(DAMAGED)?;
            let size = entry.size();
            let read = io::copy(&mut entry.take(size + 1), &mut io::sink()).context(DAMAGED)?;
            ensure!(read == size, "{DAMAGED}: a part is not of the size that it states");
        }
        Ok(Self { bytes, archive })
    }

    pub fn has(&self, name: &str) -> bool {
        self.archive.index_for_name(name).is_some()
    }

    pub fn part(&self, name: &str) -> Result<Part> {
        let (mut archive, mut bytes) = (self.archive.clone(), Vec::new());
        let entry = archive.by_name(name).with_context(|| format!("it lacks the part {name}"))?;
        entry.take(MAX_PART).read_to_end(&mut bytes)?;
        let (encoding, text) = match Encoding::decode(bytes) {
            Ok(decoded) => decoded,
            Err(problem) => bail!("its part {name} {problem}"),
        };
        let xml = Xml::parse(text).with_context(|| format!("its part {name} is damaged"))?;
        Ok(Part { name: name.to_owned(), xml, encoding })
    }

    /// The parts that one refers to, each after the last word of the relationship's type. The
    /// package itself has the empty name. Nothing outside the package is listed.
    pub fn related(&self, name: &str) -> Result<Vec<(String, String)>> {
        if !self.has(&relationships(name)) {
            return Ok(Vec::new());
        }
        let (part, mut found) = (self.part(&relationships(name))?, Vec::new());
        for link in part.xml.root().children() {
            let [kind, target, mode] =
                ["Type", "Target", "TargetMode"].map(|it| link.attribute(it).unwrap_or_default());
            let mut path = Vec::from_iter(name.split('/').filter(|_| !target.starts_with('/')));
            path.pop();
            for step in target.split('/').filter(|step| !["", "."].contains(step)) {
                if step == ".." { _ = path.pop() } else { path.push(step) }
            }
            let (kind, path) = (kind.rsplit('/').next().unwrap_or_default(), path.join("/"));
            found.extend((mode != "External" && self.has(&path)).then(|| (kind.into(), path)));
        }
        Ok(found)
    }

    /// The same archive with some other parts. The rest is copied without being unpacked.
    pub fn with(&self, mut changed: Changed) -> Result<Vec<u8>> {
        if changed.is_empty() {
            return Ok(self.bytes.to_vec());
        }
        let (mut archive, mut writer) = (self.archive.clone(), ZipWriter::new(Cursor::new(vec![])));
        let options = SimpleFileOptions::DEFAULT
            .compression_method(CompressionMethod::Deflated)
            .compression_level(Some(2));
        for index in 0..archive.len() {
            let entry = archive.by_index_raw(index)?;
            match changed.remove_entry(&*String::from_utf8_lossy(entry.name_raw())) {
                Some((name, bytes)) => {
                    writer.start_file(name, options)?;
                    writer.write_all(&bytes)?;
                }
                None => writer.raw_copy_file(entry)?,
            }
        }
        for (name, bytes) in changed {
            writer.start_file(name, options)?;
            writer.write_all(&bytes)?;
        }
        Ok(writer.finish()?.into_inner())
    }
}

/// The name of the part that lists another's relationships.
pub fn relationships(name: &str) -> String {
    let (folder, file) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
    format!("{folder}_rels/{file}.rels")
}
