//! Writes Org tables, without the rows and the column that only instruct Org.

use super::Reader;
use super::lines::Line;

/// In a first column of marks, these say that a row holds names or parameters.
const HIDING_MARKS: [&str; 5] = ["/", "!", "^", "_", "$"];

impl Reader<'_> {
    /// Writes a table. The rows above its first rule are its head, if there is any row below that rule.
    pub(super) fn table(&mut self, end: usize) {
        let range = self.take_while(end, |line| line.body.starts_with('|'));
        let groups = self.lines.within(range).split(|line| line.body.starts_with("|-"));
        let mut groups: Vec<Vec<Vec<&str>>> = groups.map(|rows| rows.iter().map(cells).collect()).collect();

        let marks: Vec<&str> = groups.iter().flatten().filter_map(|row| row.first().copied()).collect();
        let is_mark = |cell: &&str| HIDING_MARKS.contains(cell) || ["#", "*"].contains(cell);
        let has_marks =
            marks.iter().any(is_mark) && marks.iter().all(|cell| cell.is_empty() || is_mark(cell));
        let mut alignments = Vec::new();
        for rows in &mut groups {
            rows.retain(|row| {
                let is_cookies = row.iter().any(|cell| cookie(cell).is_some())
                    && row.iter().all(|cell| cell.is_empty() || cookie(cell).is_some());
                let mark = row.first().copied().unwrap_or_default();
                let is_hidden = is_cookies || mark == "/" || (has_marks && HIDING_MARKS.contains(&mark));
                if is_hidden {
                    alignments.resize(alignments.len().max(row.len()), "");
                    for (alignment, cell) in alignments.iter_mut().zip(row) {
                        *alignment = cookie(cell).filter(|style| !style.is_empty()).unwrap_or(alignment);
                    }
                }
                !is_hidden
            });
        }
        groups.retain(|rows| !rows.is_empty());

        self.page.html += "<table>";
        for (index, rows) in groups.iter().enumerate() {
            let (group, cell) =
                if index == 0 && groups.len() > 1 { ("thead", "th") } else { ("tbody", "td") };
            self.page.html += &format!("<{group}>");
            for row in rows {
                self.page.html += "<tr>";
                for (column, text) in row.iter().enumerate().skip(usize::from(has_marks)) {
                    self.page.html += &format!("<{cell}{}>", alignments.get(column).unwrap_or(&""));
                    self.page.inline(text);
                    self.page.html += &format!("</{cell}>");
                }
                self.page.html += "</tr>";
            }
            self.page.html += &format!("</{group}>");
        }
        self.page.html += "</table>\n";
    }
}

fn cells<'t>(row: &Line<'t>) -> Vec<&'t str> {
    row.body[1..].split_terminator('|').map(str::trim).collect()
}

/// Returns the attribute that an alignment cookie such as `<r>` or `<c10>` asks for. It is empty for a width alone.
fn cookie(cell: &str) -> Option<&'static str> {
    let inside = cell.strip_prefix('<')?.strip_suffix('>')?;
    match inside.trim_end_matches(|character: char| character.is_ascii_digit()) {
        "" => Some(""),
        "l" => Some(" style=\"text-align: left\""),
        "c" => Some(" style=\"text-align: center\""),
        "r" => Some(" style=\"text-align: right\""),
        _ => None,
    }
}
