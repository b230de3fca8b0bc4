//! The Rust items that the library's documentation shows. Much of this only has to compile.

use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::str::FromStr;

use plyforge::{Backend, Counter, CrossCheck, Error, ErrorKind, Failure, Options, Position, SuiteReport, Unreadable};

fn plain_data<T: Clone + Debug + Send + Sync>() {}
fn choice<T: Copy + Eq + Default>() {}
fn position<T: Copy + Eq + Hash + Display + FromStr<Err = Error>>() {}

const _: &[fn()] = &[
    plain_data::<(Backend, CrossCheck, Error, ErrorKind, Failure, Options, Position, SuiteReport, Unreadable)>,
    choice::<Backend>,
    choice::<CrossCheck>,
    position::<Position>,
    || _ = [Backend::Auto, Backend::Gpu, Backend::Cpu, Backend::Reference],
    || _ = [CrossCheck::Sample, CrossCheck::Full, CrossCheck::Off],
    || _ = [ErrorKind::Input, ErrorKind::Overflow, ErrorKind::Device, ErrorKind::Disagreement],
];

#[test]
fn positions_and_counts() -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let options = Options::default()
        .backend(Backend::Cpu)
        .threads(1usize)
        .memory(1u64 << 26)
        .merge(true)
        .cross_check(CrossCheck::Full);
    let mut counter = Counter::new(&options)?;
    let position: Position = Position::start().play("e4")?;
    let moves: Vec<String> = position.legal_moves();
    let divide: BTreeMap<String, u128> = counter.divide(&position, 2u8)?;
    assert!(divide.keys().eq(&moves));
    assert_eq!(counter.perft_batch(&[(position, 2u8)])?, vec![600u128]);
    assert_eq!(counter.perft(&position, 65).map_err(|error: Error| error.kind()), Err(ErrorKind::Input));
    let description: String = counter.description();
    let sendable: Box<dyn Debug + Send> = Box::new(counter);
    assert!(description.starts_with("cpu") && format!("{sendable:?}").contains(&description));
    Ok(())
}

#[test]
fn a_file_is_verified_like_its_bytes() -> Result<(), Error> {
    let path = format!("{}/counts.epd", crate::FIXTURES);
    let mut counter = Counter::new(&Options::default())?;
    for report in [counter.verify_file(&path)?, counter.verify(std::fs::read(&path).unwrap())?] {
        assert_eq!((report.holds(), report.passed, report.skipped), (false, 2u64, 1u64));
        let [Failure { line, position, depth, expected, nodes, .. }] = report.failures[..] else {
            panic!("{report:?}")
        };
        assert_eq!((line, position, depth, expected, nodes), (3u64, Position::start(), 2u8, 401u128, 400u128));
        let [Unreadable { line, message, .. }] = &report.unreadable[..] else { panic!("{report:?}") };
        assert!(*line == Some(5u64) && String::as_str(message).contains("king"), "{report:?}");
    }
    let missing = counter.verify_file("no-such-file.epd")?;
    assert_eq!((missing.holds(), missing.unreadable[0].line, SuiteReport::default().holds()), (false, None, false));
    Ok(())
}

#[test]
fn naming_an_adapter_asks_for_it() {
    let options = Options::default().adapter("no-such-card");
    assert!(Counter::new(&options).is_err());
    assert!(Counter::new(&options.backend(Backend::Cpu)).is_ok());
}
