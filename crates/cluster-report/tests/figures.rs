//! The figures, read back by an XML parser.

use cluster_report::{Curve, Dots, Figure, Series};
use roxmltree::Document;

/// One chart of each kind, with `count` series that all have these values and this text.
fn charts(text: &str, count: usize, values: &[f64]) -> [String; 5] {
    let figure = Figure::new(text, text, text);
    let points: Vec<[f64; 2]> = values.iter().map(|&value| [value, -value]).collect();
    let dots = Dots { name: text.into(), solid: points.clone(), hollow: points.clone() };
    let curve = Curve::new(text, points).with_spread(values.to_vec());
    let series = vec![Series::new(text, values.to_vec()); count];
    let groups = vec![text; values.len()];
    [
        figure.scatter(&vec![dots; count], text),
        figure.lines(&vec![curve; count], values.first().map(|&x| (x, text))),
        figure.bars(&groups, &series),
        figure.horizontal_bars(&groups, &series),
        figure.silhouettes(&series),
    ]
}

fn texts(svg: &str) -> Vec<String> {
    let document = Document::parse(svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.map(|node| node.text().unwrap_or_default().into()).collect()
}

/// The corners of the first path of straight lines that is filled with the first colour.
fn corners(svg: &str) -> Vec<[f64; 2]> {
    let document = Document::parse(svg).unwrap();
    let path = document.descendants().find(|node| node.attribute("fill") == Some("#0072b2"));
    let pairs = path.unwrap().attribute("d").unwrap().split(['M', 'L']).skip(1);
    let corner =
        |pair: &str| <[&str; 2]>::from(pair.split_once(' ').unwrap()).map(|n| n.parse().unwrap());
    pairs.map(corner).collect()
}

#[test]
fn text_stays_text() {
    for svg in charts("<a id='x'>&\"\0\u{1b}\u{ffff}", 2, &[0.1, 0.5]) {
        let document = Document::parse(&svg).unwrap();
        for node in document.descendants().filter(|node| node.is_element()) {
            assert!(["svg", "title", "rect", "text", "path"].contains(&node.tag_name().name()));
            assert!(!node.has_attribute("id"));
        }
        // The title, both axes and two series.
        let shown = "<a id='x'>&\"\u{fffd}\u{fffd}\u{fffd}";
        assert!(texts(&svg).iter().filter(|text| *text == shown).count() >= 5, "{svg}");
    }
}

#[test]
fn awkward_values_leave_no_trace() {
    let (nan, most) = (f64::NAN, f64::MAX);
    let cases: [&[f64]; 7] = [
        &[],
        &[nan],
        &[3.0; 4],
        &[0.0],
        &[most, -most, 1.0],
        &[f64::INFINITY, 1e300, -1e300],
        &[5e-324, 0.0],
    ];
    for (values, count) in cases.into_iter().flat_map(|values| [(values, 0), (values, 2)]) {
        for svg in charts("a", count, values) {
            assert!(!svg.contains("NaN") && !svg.contains("inf"), "{values:?}: {svg}");
            assert!(texts(&svg).len() >= 3);
        }
    }
}

#[test]
fn long_names_and_many_series_are_cut_short() {
    for svg in charts(&format!("start{}end", "长".repeat(500)), 100, &[0.5]) {
        let texts = texts(&svg);
        assert!(texts.iter().all(|text| text.chars().count() < 60));
        assert!(texts.iter().any(|text| text.starts_with("start") && text.ends_with("end")));
        assert!(texts.contains(&"and 44 more".to_string()));
    }
}

#[test]
fn bars_are_as_long_as_their_values() {
    let [_, _, upright, lying, _] = charts("a", 1, &[1.0, f64::NAN, -3.0]);
    for (svg, axis, up) in [(upright, 1, -1.0), (lying, 0, 1.0)] {
        let lengths: Vec<f64> =
            corners(&svg).chunks(4).map(|bar| up * (bar[1][axis] - bar[0][axis])).collect();
        assert!(lengths.len() == 2 && lengths[0] > 0.0);
        assert!((lengths[1] / lengths[0] + 3.0).abs() < 0.01, "{lengths:?}");
    }
}

#[test]
fn silhouettes_fall_from_the_top_and_name_their_mean() {
    let [.., svg] = charts("a", 1, &[0.2, 0.9, -0.2]);
    assert!(corners(&svg)[..6].is_sorted_by(|a, b| a[0] >= b[0] && a[1] <= b[1]));
    assert!(texts(&svg).contains(&"mean 0.30".to_string()));
}

#[test]
fn a_point_costs_about_thirty_bytes() {
    let points: Vec<[f64; 2]> =
        (0..3000).map(f64::from).map(|i| [i.sin(), (1.7 * i).cos()]).collect();
    let labels: Vec<usize> = (0..3000).map(|row| row % 7).collect();
    let series = Dots::by_label(&["a"; 7], &points, &labels, |row| row % 5 == 0);
    let svg = Figure::new("t", "x", "y").scatter(&series, "boundary");
    assert!(svg.matches("zM").count() == 3000 - 14 && svg.len() < 110_000, "{}", svg.len());
}
