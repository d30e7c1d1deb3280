//! Reads Weka's attribute-relation file format, dense or sparse.

use std::borrow::Cow;

use foldhash::HashSet;

use crate::{
    Error, Format, MAX_COLUMNS, ReadOptions,
    builder::{Builder, Kind},
    column::Declared,
    decode::Text,
    fold,
    format::{Piece, Pieces},
    number::Content,
    part::Origin,
    text::{excerpt, trim},
    typed::{self, Numbering},
    values::Datum,
};

pub(crate) struct Reader {
    text: Text,
    options: ReadOptions,
    attributes: Vec<Attribute>,
    section: Section,
    started: bool,
}

#[derive(PartialEq)]
enum Section {
    Header,
    /// Inside so many relational attributes, whose own attributes are no columns.
    Relational(usize),
    Data,
}

struct Attribute {
    name: String,
    declared: Declared,
    /// What a sparse row means by leaving it out.
    absent: String,
    /// The values of a nominal attribute, as typed and folded.
    levels: HashSet<String>,
}

/// What is wrong with a line, and the cure.
type Fault = String;

impl Pieces for Reader {
    fn next(&mut self, bytes: usize) -> Result<Option<Piece>, Error> {
        if self.started && self.text.is_used_up() {
            return Ok(None);
        }
        self.started = true;
        let (mut builders, mut lines) = (Vec::new(), Vec::new());
        self.text.extend(bytes)?;
        loop {
            self.parse_window(&mut builders, &mut lines)?;
            if self.text.ended() || !lines.is_empty() {
                break;
            }
            self.text.grow_for_row()?;
        }
        let origin = self.origin();
        if self.section != Section::Data {
            return Err(origin.malformed(None, "there is no @data line; add one above the rows"));
        }
        builders.resize_with(self.attributes.len(), || Builder::new(None));
        let columns = self.attributes.iter().zip(builders);
        let columns = columns.map(|(a, builder)| (a.name.clone(), builder.finish(a.declared)));
        let mut piece = typed::piece(origin, columns.collect(), Numbering::Lines(lines))?;
        piece.notes.extend(self.text.note());
        Ok(Some(piece))
    }
}

impl Reader {
    pub(crate) fn new(text: Text, options: &ReadOptions) -> Self {
        let options = options.clone();
        Self { text, options, attributes: Vec::new(), section: Section::Header, started: false }
    }

    fn origin(&self) -> Origin {
        Origin::new(self.text.file(), self.text.dialect(Format::Arff), &self.options)
    }

    /// Reads the whole lines of the window.
    fn parse_window(
        &mut self,
        builders: &mut Vec<Builder>,
        lines: &mut Vec<usize>,
    ) -> Result<(), Error> {
        let (origin, window) = (self.origin(), std::mem::take(&mut self.text.window));
        let sure = window.strip_suffix(b"\r").unwrap_or(&window);
        let whole = memchr::memrchr2(b'\n', b'\r', sure).map_or(0, |end| end + 1);
        let used = if self.text.ended() { window.len() } else { whole };
        let text = str::from_utf8(&window[..used]).unwrap_or_default();
        let each_line = text.lines().flat_map(|line| line.split('\r')).map(trim);
        for (number, line) in (self.text.lines_before + 1..).zip(each_line) {
            if line.is_empty() || line.starts_with('%') {
                continue;
            }
            let read = if self.section == Section::Data {
                if builders.is_empty() {
                    builders.extend(self.attributes.iter().map(Attribute::builder));
                }
                lines.push(number);
                self.row(Words(line), builders, &origin)
            } else {
                self.declaration(Words(line))
            };
            read.map_err(|fault| origin.malformed(Some(number), fault))?;
            if self.attributes.len() > MAX_COLUMNS {
                return Err(Error::TooManyColumns { file: origin.file });
            }
            // What a sparse row leaves out takes no text, yet it takes a cell.
            let cells = lines.len() * builders.len();
            if cells > used {
                origin.afford(cells * size_of::<f64>())?;
            }
        }
        self.text.advance(&window, used);
        Ok(())
    }

    fn declaration(&mut self, mut words: Words) -> Result<(), Fault> {
        let keyword = words.word(BLANKS)?;
        match (keyword.to_ascii_lowercase().as_str(), &self.section) {
            ("@relation", Section::Header) => {}
            ("@data", Section::Header) => self.section = Section::Data,
            ("@end", &Section::Relational(depth)) => {
                self.section =
                    if depth > 1 { Section::Relational(depth - 1) } else { Section::Header };
            }
            ("@attribute", section) => {
                let attribute = Attribute::parse(words)?;
                let depth = if let Section::Relational(depth) = *section { depth } else { 0 };
                if attribute.declared == Declared::NESTED {
                    self.section = Section::Relational(depth + 1);
                }
                self.attributes.extend((depth == 0).then_some(attribute));
            }
            _ => {
                let found = excerpt(&keyword);
                return Err(format!(
                    "expected @attribute or @data, found {found:?}; a comment starts with %"
                ));
            }
        }
        Ok(())
    }

    fn row(
        &self,
        mut words: Words,
        builders: &mut [Builder],
        origin: &Origin,
    ) -> Result<(), Fault> {
        let width = self.attributes.len();
        let cells = if words.take('{') {
            let mut cells: Vec<Cow<str>> =
                self.attributes.iter().map(|a| a.absent.as_str().into()).collect();
            while !words.take('}') {
                let index = words.word(BLANKS)?;
                let cell = index.parse().ok().and_then(|index: usize| cells.get_mut(index));
                *cell.ok_or_else(|| {
                    format!(
                        "expected }} or an index below {width}, found {:?}; mend the line",
                        excerpt(&index)
                    )
                })? = words.word(&[',', '}'])?;
                words.take(',');
            }
            words.take(',');
            cells
        } else {
            let stops = if width == 1 || words.0.contains(',') { &[','] } else { BLANKS };
            let mut cells = Vec::with_capacity(width);
            while !words.is_over() && cells.len() < width {
                cells.push(words.word(stops)?);
                if words.take(',') && words.is_over() && cells.len() < width {
                    cells.push("".into());
                }
            }
            cells
        };
        if words.take('{') {
            return Err("a row's weight in braces is not read; put it in an attribute, and name that with --weight".into());
        } else if cells.len() < width || !words.is_over() {
            let found = if cells.len() < width { cells.len().to_string() } else { "more".into() };
            return Err(format!("expected {width} values, found {found}; mend the line"));
        }
        let mut columns = self.attributes.iter().zip(builders).zip(&cells);
        columns.try_for_each(|((attribute, builder), cell)| attribute.push(cell, builder, origin))
    }
}

impl Attribute {
    fn parse(mut words: Words) -> Result<Self, Fault> {
        let name = words.word(&[' ', '\t', '{'])?.into_owned();
        let (mut absent, mut levels) = (None, HashSet::default());
        let declared = if words.take('{') {
            while !words.take('}') {
                if words.is_over() {
                    return Err(format!("the values of {:?} never close; add }}", excerpt(&name)));
                }
                let level = words.word(&[',', '}'])?.into_owned();
                absent.get_or_insert_with(|| level.clone());
                levels.extend([fold(&level), level]);
                words.take(',');
            }
            Declared::Categories
        } else {
            match words.word(&[' ', '\t', '[', '('])?.to_ascii_lowercase().as_str() {
                "numeric" | "real" | "integer" => {
                    absent = Some("0".into());
                    Declared::Numbers
                }
                "string" => Declared::Strings,
                "date" => Declared::Dates,
                "relational" => Declared::NESTED,
                other => {
                    return Err(format!(
                        "{:?} is not a type; use numeric, string, date or {{a,b}}, and quote a name that has spaces",
                        excerpt(other)
                    ));
                }
            }
        };
        Ok(Self { name, declared, absent: absent.unwrap_or_default(), levels })
    }

    fn builder(&self) -> Builder {
        Builder::new((self.declared != Declared::Numbers).then_some(Kind::Text))
    }

    fn push(&self, cell: &str, builder: &mut Builder, origin: &Origin) -> Result<(), Fault> {
        let refuse = |what| {
            Err(format!(
                "{:?} is not {what} of {:?}; correct it, or write ? for a gap",
                excerpt(cell),
                self.name
            ))
        };
        match self.declared {
            _ if cell == "?" => builder.push(Datum::Missing),
            Declared::Numbers if cell.parse::<f64>().is_ok() => builder.push_number(cell),
            Declared::Numbers => match origin.read(trim(cell)) {
                Content::Missing => builder.push(Datum::Missing),
                Content::Number(x, _) => builder.push(Datum::Number(x)),
                Content::Text => return refuse("a number, which is the type"),
            },
            Declared::Categories if !self.has_level(cell) && !origin.marks.has_word(trim(cell)) => {
                return refuse("a declared value");
            }
            _ => builder.push(Datum::Text(cell)),
        }
        Ok(())
    }

    fn has_level(&self, cell: &str) -> bool {
        self.levels.contains(cell) || self.levels.contains(&fold(cell))
    }
}

const BLANKS: &[char] = &[' ', '\t'];

/// What is left of a line.
struct Words<'a>(&'a str);

impl<'a> Words<'a> {
    fn is_over(&self) -> bool {
        matches!(self.0.trim_start().chars().next(), None | Some('%'))
    }

    /// Steps over `mark` if it comes next.
    fn take(&mut self, mark: char) -> bool {
        self.0.trim_start().strip_prefix(mark).map(|rest| self.0 = rest).is_some()
    }

    /// A quoted text, or what comes before one of `stops` or a comment.
    fn word(&mut self, stops: &[char]) -> Result<Cow<'a, str>, Fault> {
        let text = self.0.trim_start();
        let Some(quote) = text.chars().next().filter(|c| matches!(c, '\'' | '"')) else {
            let word = &text[..text.find(stops).unwrap_or(text.len())];
            let comment = word.match_indices('%').find(|&(at, _)| word[..at].ends_with(BLANKS));
            let word = &word[..comment.map_or(word.len(), |(at, _)| at)];
            self.0 = &text[word.len()..];
            return Ok(word.trim_end().into());
        };
        let (mut word, mut rest) = (String::new(), text[1..].chars());
        loop {
            word.push(match rest.next().ok_or("a quote opens and never closes; close it")? {
                '\\' => match rest.next().unwrap_or('\\') {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    itself => itself,
                },
                c if c == quote => break,
                c => c,
            });
        }
        self.0 = rest.as_str();
        Ok(word.into())
    }
}
