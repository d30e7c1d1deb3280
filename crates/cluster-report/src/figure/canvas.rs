//! What all charts share: the title, the axes, the legend and the room that each takes.

use textwrap::core::display_width;

use super::{
    Figure,
    axis::{Axis, drawable},
    style::{INK, color, dashed, filled, markers, path, polyline, stroked, tenth},
};
use crate::markup::{escape, printable};

/// The width of the drawing. It is narrow so that the text stays legible when a phone shrinks it.
const WIDTH: f64 = 480.0;
/// The height of a plot that does not depend on the number of its rows.
pub(super) const PLOT_HEIGHT: f64 = 280.0;
/// The height of a line of text.
pub(super) const LINE: f64 = 17.0;
/// A generous width for a character, since the viewer picks the font.
const CHARACTER: f64 = 7.4;
const MARGIN: f64 = 12.0;
const TITLE_CHARACTERS: usize = 50;
const TITLE_LINES: usize = 3;
const TICK_CHARACTERS: usize = 24;
/// The most series that a legend names. Later ones repeat the colours and shapes.
const LEGEND_SERIES: usize = 56;

/// A symbol in the legend.
#[derive(Clone, Copy)]
pub(super) enum Key {
    Marker(usize),
    Block(usize),
    Hollow,
    Dashes,
    Nothing,
}

/// A chart being drawn.
pub(super) struct Canvas {
    svg: String,
    title: String,
    x: Axis,
    y: Axis,
    /// The top left corner of the plot.
    corner: [f64; 2],
    size: [f64; 2],
}

impl Canvas {
    /// Draws the title and the axes about a plot of this height.
    pub(super) fn new(figure: &Figure, x: Axis, y: Axis, height: f64) -> Self {
        let title = shorten(figure.title, (TITLE_LINES - 1) * TITLE_CHARACTERS);
        let lines = textwrap::wrap(&title, TITLE_CHARACTERS);
        let widest = y.ticks.iter().map(|tick| width(&shorten(&tick.1, TICK_CHARACTERS)));
        let left = LINE + MARGIN + widest.fold(0.0, f64::max) + 6.0;
        let top = lines.len() as f64 * (LINE + 2.0) + 1.5 * MARGIN;
        let (corner, size) = ([left, top], [WIDTH - left - MARGIN, height]);
        let mut canvas =
            Self { svg: String::new(), title: escape(figure.title), x, y, corner, size };
        for (index, line) in lines.iter().enumerate() {
            let place = [WIDTH / 2.0, (index + 1) as f64 * (LINE + 2.0) + 4.0];
            canvas.text(place, r#"text-anchor="middle" font-size="15" font-weight="bold""#, line);
        }
        canvas.draw_axes(figure);
        canvas
    }

    fn draw_axes(&mut self, figure: &Figure) {
        let ([left, top], [across, down]) = (self.corner, self.size);
        let (right, bottom) = (left + across, top + down);
        let mut grid = String::new();
        // A label that would touch the one before it is left out.
        let mut free_from = f64::NEG_INFINITY;
        let share = (across / self.x.ticks.len() as f64 / CHARACTER) as usize;
        for (value, label) in std::mem::take(&mut self.x.ticks) {
            let x = left + across * self.x.share(value);
            let label = if self.x.grid { label } else { shorten(&label, share.max(6)) };
            if self.x.grid {
                grid += &polyline([[x, top], [x, bottom]]);
            }
            let half = width(&label) / 2.0;
            if x - half >= free_from {
                self.text([x.min(WIDTH - half), bottom + LINE], r#"text-anchor="middle""#, &label);
                free_from = x + half;
            }
        }
        let mut last = f64::NEG_INFINITY;
        for (value, label) in std::mem::take(&mut self.y.ticks) {
            let y = bottom - down * self.y.share(value);
            if self.y.grid {
                grid += &polyline([[left, y], [right, y]]);
            }
            if (y - last).abs() >= LINE - 4.0 {
                let label = shorten(&label, TICK_CHARACTERS);
                self.text([left - 6.0, y + 4.5], r#"text-anchor="end""#, &label);
                last = y;
            }
        }
        self.add(&path(&stroked("#e6e6e6", 1.0), &grid));
        let frame = polyline([[left, top], [left, bottom], [right, bottom]]);
        self.add(&path(&stroked("#777777", 1.0), &frame));

        let label = shorten(figure.x_label, (across / CHARACTER) as usize + 3);
        self.text([left + across / 2.0, bottom + 2.2 * LINE], r#"text-anchor="middle""#, &label);
        let label = shorten(figure.y_label, ((down + 4.0 * LINE) / CHARACTER) as usize);
        let turned = r#"text-anchor="middle" transform="rotate(-90)""#;
        self.text([-(top + down / 2.0), LINE], turned, &label);
    }

    /// Where a point of the data is drawn, if it can be.
    pub(super) fn place(&self, [x, y]: [f64; 2]) -> Option<[f64; 2]> {
        let ([left, top], [across, down]) = (self.corner, self.size);
        (drawable(x) && drawable(y))
            .then(|| [left + across * self.x.share(x), top + down * (1.0 - self.y.share(y))])
    }

    /// A line through those points of the data that can be drawn.
    pub(super) fn trace(&self, points: impl IntoIterator<Item = [f64; 2]>) -> String {
        polyline(points.into_iter().filter_map(|point| self.place(point)))
    }

    /// A dashed line down the plot at `x`.
    pub(super) fn mark(&mut self, x: f64) {
        if drawable(x) {
            let ([left, top], [across, down]) = (self.corner, self.size);
            let x = left + across * self.x.share(x);
            self.add(&path(&dashed(), &polyline([[x, top], [x, top + down]])));
        }
    }

    pub(super) fn add(&mut self, element: &str) {
        self.svg += element;
    }

    pub(super) fn text(&mut self, place: [f64; 2], attributes: &str, text: &str) {
        let ([x, y], text) = (place.map(tenth), escape(text));
        self.add(&format!("<text x=\"{x}\" y=\"{y}\" {attributes}>{text}</text>"));
    }

    /// Adds a legend of the series and of one further symbol, and closes the drawing.
    pub(super) fn finish<'a>(
        mut self,
        key: fn(usize) -> Key,
        names: impl ExactSizeIterator<Item = &'a String>,
        further: Option<(Key, &str)>,
    ) -> String {
        let count = names.len();
        let room = if count > 12 { 16 } else { 54 };
        let named = names.take(LEGEND_SERIES).enumerate();
        let mut entries: Vec<_> = named.map(|(i, name)| (key(i), shorten(name, room))).collect();
        if count > LEGEND_SERIES {
            entries.push((Key::Nothing, format!("and {} more", count - LEGEND_SERIES)));
        }
        entries.extend(further.map(|(key, name)| (key, shorten(name, 54))));

        let [mut x, mut y] = [MARGIN, self.corner[1] + self.size[1] + 3.4 * LINE];
        for (key, name) in entries {
            let taken = 18.0 + width(&name);
            if x + taken > WIDTH - MARGIN && x > MARGIN {
                [x, y] = [MARGIN, y + LINE];
            }
            let at = [[x + 7.0, y]];
            self.add(&match key {
                Key::Marker(series) => markers(series, 4.5, &filled(color(series)), at),
                Key::Block(series) => markers(1, 6.0, &filled(color(series)), at),
                Key::Hollow => markers(0, 4.0, &stroked(INK, 1.0), at),
                Key::Dashes => path(&dashed(), &polyline([[x + 1.0, y], [x + 13.0, y]])),
                Key::Nothing => String::new(),
            });
            self.text([x + 18.0, y + 4.5], r#"text-anchor="start""#, &name);
            x += taken + 10.0;
        }
        let (height, title) = ((y + LINE).ceil(), self.title);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {height}\" role=\"img\" \
             font-family=\"Helvetica,Arial,sans-serif\" font-size=\"13\" fill=\"{INK}\">\
             <title>{title}</title><rect width=\"100%\" height=\"100%\" fill=\"#ffffff\"/>{}</svg>",
            self.svg
        )
    }
}

fn width(text: &str) -> f64 {
    let capitals = text.chars().filter(|character| character.is_uppercase()).count();
    (display_width(text) as f64 + 0.25 * capitals as f64) * CHARACTER
}

/// `text` in at most this many character cells. The middle goes, because long names often differ
/// only at their ends.
fn shorten(text: &str, cells: usize) -> String {
    fn fitting(characters: impl Iterator<Item = char>, cells: usize) -> Vec<char> {
        let mut used = 0;
        let fits = |character: &char| {
            used += display_width(character.encode_utf8(&mut [0; 4])).max(1);
            used <= cells
        };
        characters.take_while(fits).collect()
    }
    let text = printable(text);
    if display_width(&text) <= cells {
        return text;
    }
    let tail = fitting(text.chars().rev(), cells / 3);
    let head = fitting(text.chars(), (cells - cells / 3).saturating_sub(1));
    head.into_iter().chain(['…']).chain(tail.into_iter().rev()).collect()
}
