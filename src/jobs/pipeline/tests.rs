use super::*;

/// Every third record is unreadable.
fn numbers(length: u64) -> Input<u64> {
    let entry = |line: u64| Entry {
        source: Source { line: Some(line), ..Source::default() },
        content: if line.is_multiple_of(3) { Err(Diagnostic::new("fen", "unreadable")) } else { Ok(line) },
    };
    Input::of_list((0..).map(entry), length)
}

#[test]
fn results_and_errors_keep_the_order_of_the_input() {
    let weighed = || Batching::Weighed(16, |task: &u64| (task % 20) as f64);
    let by_records = [(1, Batching::Records(7)), (3, Batching::Records(2)), (1, weighed()), (3, weighed())];
    for (workers, batching) in by_records.into_iter().chain([(1, Batching::Nodes(|_| 4e6))]) {
        let work = |(): &mut (), tasks: Vec<u64>, _: &Watch, done: Done<u64>| {
            std::thread::sleep(Duration::from_micros(tasks.iter().sum::<u64>() % 7 * 50));
            tasks.into_iter().try_for_each(|task| done(Ok(task * 2)))
        };
        let mut results = Vec::new();
        let mut emit = |entry: Entry<u64>| {
            results.push((entry.source.line.unwrap(), entry.content.ok()));
            Ok(())
        };
        run(numbers(1000), batching, vec![(); workers], &Watch::default(), work, &mut emit).unwrap();
        assert_eq!(results, Vec::from_iter((0..1000).map(|line| (line, (line % 3 > 0).then_some(line * 2)))));
    }
}

#[test]
fn a_halt_ends_busy_workers_and_an_endless_input() {
    for workers in [1, 2] {
        let work = |(): &mut (), tasks: Vec<u64>, halt: &Watch, done: Done<u64>| {
            while tasks.iter().any(|&task| task > 5) && !halt.is_interrupted() {
                std::thread::sleep(Duration::from_millis(1));
            }
            tasks.into_iter().try_for_each(|task| done(Ok(task)))
        };
        let mut emit = |entry: Entry<u64>| if entry.content == Ok(5) { Err(Halt::FailedFast) } else { Ok(()) };
        let outcome =
            run(numbers(u64::MAX), Batching::Records(1), vec![(); workers], &Watch::default(), work, &mut emit);
        assert!(matches!(outcome, Err(Halt::FailedFast)));
    }
}
