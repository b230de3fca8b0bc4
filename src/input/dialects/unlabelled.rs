//! Counts without labels: `FEN;20;400` gives one for each depth, and `FEN; 6; 119060324` a depth and its count.

use super::evidence::Context;
use super::layout::Layout;
use super::tail::Tail;
use crate::chess::{MAX_DEPTH, Position};
use crate::input::draft::{Draft, Outcome};
use crate::input::reading::Form;
use crate::notation::{Word, number};

/// Takes `FEN,35,1` as a score and a result, if that is what most lines of the file have.
pub fn is_training_row(draft: &mut Draft, position: &Position, tail: &Tail, context: &mut Context) -> bool {
    let Some(text) = tail.score_and_result else { return false };
    let layout = Layout::ScoreAndResult;
    if context.layout(Layout::shown_by(position, tail)) != Some(layout) {
        return false;
    }
    if !std::mem::replace(&mut context.evidence.is_surely_training, true) && tail.numbers.len() == 2 {
        let message =
            format!("each line's two numbers are read as {}; counts need labels such as ';D2 400'", layout.describe());
        draft.warn(text.fault("guessed-layout", message));
    }
    draft.note("note", &text);
    draft.form = Form::Training;
    true
}

pub fn read(draft: &mut Draft, position: &Position, tail: &Tail, context: &mut Context) -> Outcome {
    if tail.numbers.is_empty() {
        return Ok(());
    }
    // Where counts go by their place, a word is a damaged count unless the file has a column of words.
    if let Some(text) = tail.remark().filter(|_| !context.has_column_of_text()) {
        context.evidence.row(tail);
        return Err(text.fault("count", format!("{text} is not a count")));
    }
    context.evidence.row(tail);
    if let Some(first) = tail.numbers.iter().find(|word| !word.is_empty()).filter(|_| context.evidence.is_training()) {
        draft
            .warn(first.fault("guessed-layout", "this line is unlike the file's training rows, and is read as counts"));
    }
    match tail.numbers[..] {
        [only] if context.layout(Layout::of_counts(position, &[only])) == Some(Layout::DepthThenCount) => {
            Err(only.fault("count", "this file gives a depth and then a count, but this line has one number"))
        }
        [first, second] if !first.is_empty() => match pair_layout(draft, position, [first, second], context) {
            Layout::DepthThenCount => {
                draft.form = Form::DepthThenCount;
                draft.count(number::depth(first)?, second)
            }
            _ => count_per_depth(draft, tail),
        },
        [_] => count_per_depth(draft, tail),
        _ => {
            context.vote(Layout::CountPerDepth);
            count_per_depth(draft, tail)
        }
    }
}

fn pair_layout(draft: &mut Draft, position: &Position, pair: [Word; 2], context: &mut Context) -> Layout {
    let own = Layout::of_counts(position, &pair);
    let (layout, doubt) = match (context.layout(own), own) {
        (Some(Layout::ScoreAndResult), own) => return own.unwrap_or(Layout::likelier(position, pair[0])),
        (Some(file), Some(own)) if file != own => (file, "these two numbers are unlike the others in the file"),
        (Some(file), _) => return file,
        (None, own) => (
            own.unwrap_or(Layout::likelier(position, pair[0])),
            "the file is ambiguous: it does not tell a depth and its count from two counts",
        ),
    };
    let message = format!("{doubt}; they are read as {} (labels such as ';D2 400' settle it)", layout.describe());
    draft.warn(pair[0].fault("guessed-layout", message));
    layout
}

fn count_per_depth(draft: &mut Draft, tail: &Tail) -> Outcome {
    draft.form = Form::CountPerDepth;
    if let Some(beyond) = tail.numbers.get(usize::from(MAX_DEPTH)) {
        return Err(beyond.fault("depth", format!("these counts go beyond the limit of depth {MAX_DEPTH}")));
    }
    if tail.separator == ',' {
        check_commas(draft, &tail.numbers)?;
    }
    for (depth, &word) in (1..).zip(&tail.numbers) {
        if !word.is_empty() {
            draft.count(depth, word)?;
        } else if tail.separator == ';' {
            draft.warn(word.fault("guessed-layout", format!("this gap is read as a missing count at depth {depth}")));
        }
    }
    Ok(())
}

/// Commas cannot separate both the counts and their thousands.
fn check_commas(draft: &mut Draft, numbers: &[Word]) -> Outcome {
    let advice = "if commas also separate thousands, put each count in quotes";
    if let Some(group) = numbers.iter().find(|word| word.len() == 3 && word.is_digits() && word.starts_with('0')) {
        return Err(group.fault("count", format!("{group} is not a count; {advice}")));
    }
    let is_split = |run: &&[Word]| !run[1].is_empty() && run[1].len() < run[0].len() && run[2].len() == 3;
    if let Some(run) = numbers.windows(3).find(is_split) {
        draft.warn(run[1].fault("guessed-layout", format!("{} is read as a whole count; {advice}", run[1])));
    }
    Ok(())
}
