//! How `devices` is reported.

use std::io::{self, Write};

use super::output::{counted, printable};
use super::{Report, Summary, Verdict};
use crate::input::Source;
use crate::jobs::devices::{Check, DeviceResult, DevicesSummary};

impl Report for DeviceResult {
    const COLUMNS: &'static [&'static str] =
        &["index", "name", "kind", "api", "driver", "pci_bus_id", "vendor_id", "device_id", "memory", "self_test"];

    fn verdict(&self) -> Verdict {
        self.checks.iter().find_map(|check| check.failure.clone()).map_or(Verdict::Holds, Verdict::Fails)
    }

    fn write_text(&self, _: Option<&Source>, out: &mut dyn Write) -> io::Result<()> {
        let default = if self.index == 0 { " (default)" } else { "" };
        writeln!(out, "{}: {}{default}", self.index, printable(&self.name))?;
        writeln!(out, "   kind        {}", self.kind)?;
        writeln!(out, "   driver      {} ({})", printable(&self.driver), self.api)?;
        writeln!(out, "   ids         {:04x}:{:04x}", self.vendor_id, self.device_id)?;
        if !self.conformant {
            writeln!(out, "   note        the driver claims no conformance; only --backend gpu and hybrid use it")?;
        }
        if self.fxc {
            writeln!(out, "   note        FXC compiles for minutes, so only --backend gpu and hybrid use it;")?;
            writeln!(out, "               put dxcompiler.dll (DXC 1.8.2502 or later) beside plyforge or on PATH")?;
        }
        self.pci_bus_id.iter().try_for_each(|id| writeln!(out, "   PCI bus     {}", printable(id)))?;
        self.memory.iter().try_for_each(|bytes| writeln!(out, "   memory      {} MiB", bytes >> 20))?;
        for Check { name, seconds, failure } in &self.checks {
            match failure {
                None => writeln!(out, "   {name:<11} pass ({seconds:.2} s)")?,
                Some(failure) => writeln!(out, "   {name:<11} FAIL: {}", printable(failure))?,
            }
        }
        Ok(())
    }
}

impl Summary for DevicesSummary {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        match (self.adapters, self.hardware) {
            (0, _) => writeln!(out, "No adapter was found.")?,
            (_, 0) => writeln!(out, "No hardware GPU was found; a software adapter is slower than --backend cpu.")?,
            _ => {}
        }
        self.advice.iter().try_for_each(|line| writeln!(out, "{line}"))?;
        if let Some(failed) = self.failed {
            let tested = counted(self.adapters as u64, "adapter");
            writeln!(out, "plyforge {} on {}: {tested}, {failed} failed", self.version, printable(&self.system))?;
            if failed > 0 {
                writeln!(out, "Do not trust counts from an adapter that failed. A bug report needs all of this text.")?;
            }
        }
        Ok(())
    }
}
