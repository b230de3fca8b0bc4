//! What `devices --report` finds out about an adapter.

use crate::jobs::bench::BenchSummary;

pub struct Measurements {
    /// As in the list of adapters.
    pub index: usize,
    pub methods: Vec<ChosenMethod>,
    pub bench: Option<BenchSummary>,
    /// Retries and failures on the way.
    pub troubles: Vec<String>,
}

pub struct ChosenMethod {
    pub position: &'static str,
    pub kernel: &'static str,
    pub workgroup_size: u32,
    pub list_in_workgroup: bool,
    pub nodes_per_second: f64,
}
