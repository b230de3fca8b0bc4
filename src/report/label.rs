//! How `analyze` is reported when a player labels the positions.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::analyze::COLUMNS as FACTS;
use super::output::{EachRow, Value, printable};
use super::{Report, Verdict};
use crate::input::Source;
use crate::jobs::analyze::{Analysis, Label, Labelled, Line};
use crate::search::play::Evaluation;

const OWN: [&str; 7] = ["multipv", "best", "cp", "mate", "pv", "depth", "note"];

impl Serialize for Labelled {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Both<'a> {
            #[serde(flatten)]
            analysis: &'a Analysis,
            #[serde(flatten)]
            label: &'a Label,
        }
        Both { analysis: &self.analysis, label: &self.label }.serialize(serializer)
    }
}

impl Label {
    fn each_line(&self) -> &[Line] {
        if self.lines.is_empty() { std::slice::from_ref(&self.first) } else { &self.lines }
    }

    fn note(&self) -> Option<String> {
        self.fault.as_ref().map(ToString::to_string).or_else(|| self.reason.clone())
    }
}

impl Report for Labelled {
    const COLUMNS: &'static [&'static str] = &{
        let mut all = [""; FACTS.len() + OWN.len()];
        let (facts, own) = all.split_at_mut(FACTS.len());
        facts.copy_from_slice(&FACTS);
        own.copy_from_slice(&OWN);
        all
    };

    fn verdict(&self) -> Verdict {
        match self.label.note() {
            Some(fault) if self.label.fault.is_some() => Verdict::Fails(fault),
            Some(reason) => Verdict::Skipped(reason),
            None => Verdict::Holds,
        }
    }

    fn is_new(&self) -> bool {
        !self.label.is_resumed
    }

    fn write_text(&self, source: Option<&Source>, out: &mut dyn Write) -> io::Result<()> {
        let in_words = |line: &Line| {
            let evaluation = line.mate.map(Evaluation::Mate).or(line.cp.map(Evaluation::Cp));
            let evaluation = evaluation.map(|evaluation| format!(" ({evaluation})")).unwrap_or_default();
            Some(format!("{}{evaluation}", line.best.as_ref()?))
        };
        let moves = Vec::from_iter(self.label.each_line().iter().filter_map(in_words));
        let best = (!moves.is_empty()).then(|| format!("best {}", moves.join(", then ")));
        self.analysis.write_with(source, best.or(self.label.note()).as_deref().map(printable).as_deref(), out)
    }

    /// One for each line.
    fn write_rows(&self, each_row: EachRow) -> io::Result<()> {
        let note = self.label.note();
        self.analysis.write_rows(&mut |facts| {
            (1..).zip(self.label.each_line()).try_for_each(|(rank, Line { best, cp, mate, pv, depth })| {
                let pv = best.as_ref().map(|_| pv.join(" "));
                let own = [
                    Value::integer(best.as_ref().map(|_| rank)),
                    Value::text(best.as_deref()),
                    Value::integer(*cp),
                    Value::integer(*mate),
                    Value::text(pv.as_deref()),
                    Value::integer(*depth),
                    Value::text(note.as_deref()),
                ];
                each_row(&[facts, &own].concat())
            })
        })
    }
}
