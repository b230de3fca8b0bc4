//! The choices that change a count's speed on a device, and never its result.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Method {
    /// Whether the leaf counts slider moves by tables, and not by fills.
    pub by_tables: bool,
    /// The leaf's.
    pub workgroup_size: u32,
    /// Whether the leaf keeps its moves in workgroup memory, for a compiler that would spill a private list.
    pub list_in_workgroup: bool,
}

impl Method {
    pub const PLAIN: Method = Method { by_tables: false, workgroup_size: 64, list_in_workgroup: false };
    /// The ways in which a leaf can be compiled.
    pub const SHAPES: [Method; 4] = [
        Method::PLAIN,
        Method { workgroup_size: 128, ..Method::PLAIN },
        Method { workgroup_size: 256, ..Method::PLAIN },
        Method { list_in_workgroup: true, ..Method::PLAIN },
    ];
    /// What a lane's list takes, as in `shaders/leaf/list.wgsl`.
    const LIST_BYTES: u32 = 280;

    /// Its place in [`Method::SHAPES`].
    pub fn shape(self) -> Option<usize> {
        Method::SHAPES.iter().position(|&shape| shape == Method { by_tables: false, ..self })
    }

    pub fn workgroup_bytes(self) -> u32 {
        if self.list_in_workgroup { self.workgroup_size * Method::LIST_BYTES } else { 0 }
    }
}

impl std::fmt::Display for Method {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kernel = if self.by_tables { "tables" } else { "fills" };
        let list = if self.list_in_workgroup { ", the list in their memory" } else { "" };
        write!(f, "{kernel} in workgroups of {}{list}", self.workgroup_size)
    }
}
