//! What AMD's shader compiler makes of each counting kernel. It fails if one spills registers or uses scratch.
//!
//! Mesa's RADV compiles for a card that is not there, so this needs only `mesa-vulkan-drivers`:
//! `cargo bench --features internals --bench amd_statistics`. `RADV_FORCE_FAMILY` names another chip.

#![allow(unsafe_code, reason = "wgpu cannot open a card that is not there, so this calls Vulkan itself")]

use std::collections::BTreeMap;
use std::ffi::CString;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use ash::{khr, vk};
use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use plyforge::internals::backend::gpu::count::Stage;

const FAMILY: &str = "RADV_FORCE_FAMILY";
const COLUMNS: [&str; 7] =
    ["Instructions", "VGPRs", "SGPRs", "Spilled VGPRs", "Spilled SGPRs", "Scratch size", "Subgroups per SIMD"];

fn main() -> Result<()> {
    let Ok(family) = std::env::var(FAMILY) else {
        // The driver reads this as it loads, and a process cannot safely change its own environment.
        ensure!(Command::new(std::env::current_exe()?).env(FAMILY, "navi21").status()?.success(), "the run failed");
        return Ok(());
    };
    let compiler = Compiler::open()?;
    println!("{family:<14}{}", COLUMNS.map(|name| format!("  {name}")).concat());
    let mut spills = 0;
    for stage in Stage::ALL {
        let statistics = compiler.statistics(&to_spirv(&stage.source(true), stage.name())?, stage.name())?;
        let value = |name: &str| statistics.get(name).copied().with_context(|| format!("the driver gives no {name}"));
        let cells = COLUMNS.iter().map(|name| Ok(format!("  {:>1$}", value(name)?, name.len())));
        println!("{:<14}{}", format!("{stage:?}"), cells.collect::<Result<String>>()?);
        spills += value("Spilled VGPRs")? + value("Spilled SGPRs")? + value("Scratch size")?;
    }
    ensure!(spills == 0, "a kernel spills registers or uses scratch memory");
    Ok(())
}

/// With the checks that wgpu adds on a device with robust buffer access.
fn to_spirv(source: &str, entry: &str) -> Result<Vec<u32>> {
    let module = naga::front::wgsl::parse_str(source)?;
    let info = naga::valid::Validator::new(Default::default(), Default::default()).validate(&module)?;
    let bounds_check_policies = BoundsCheckPolicies { index: BoundsCheckPolicy::Restrict, ..Default::default() };
    let options = spv::Options { bounds_check_policies, fake_missing_bindings: true, ..Default::default() };
    let pipeline = spv::PipelineOptions { shader_stage: naga::ShaderStage::Compute, entry_point: entry.to_owned() };
    Ok(spv::write_vec(&module, &info, &options, Some(&pipeline))?)
}

/// Its Vulkan objects live until the process ends.
struct Compiler {
    _library: ash::Entry,
    device: ash::Device,
    properties: khr::pipeline_executable_properties::Device,
}

impl Compiler {
    fn open() -> Result<Compiler> {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let extensions = [khr::pipeline_executable_properties::NAME.as_ptr()];
        let mut wanted =
            vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default().pipeline_executable_info(true);
        let device_info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .push_next(&mut wanted);
        // SAFETY: every description outlives the call that reads it, and nothing is ever destroyed.
        unsafe {
            let library = ash::Entry::load()?;
            let instance =
                library.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
            let is_amd = |&card: &vk::PhysicalDevice| instance.get_physical_device_properties(card).vendor_id == 0x1002;
            let card = instance.enumerate_physical_devices()?.into_iter().find(is_amd);
            let device = instance.create_device(card.context("RADV is not installed")?, &device_info, None)?;
            let properties = khr::pipeline_executable_properties::Device::new(&instance, &device);
            Ok(Compiler { _library: library, device, properties })
        }
    }

    /// Three groups of three buffers cover every stage; the first buffer of all is a uniform.
    fn layout(&self) -> Result<vk::PipelineLayout> {
        let group = |first: vk::DescriptorType| {
            let bindings = [0, 1, 2].map(|binding| {
                vk::DescriptorSetLayoutBinding::default()
                    .binding(binding)
                    .descriptor_type(if binding == 0 { first } else { vk::DescriptorType::STORAGE_BUFFER })
                    .descriptor_count(1)
                    .stage_flags(vk::ShaderStageFlags::COMPUTE)
            });
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            // SAFETY: as in `open`.
            unsafe { self.device.create_descriptor_set_layout(&info, None) }
        };
        let shard = group(vk::DescriptorType::STORAGE_BUFFER)?;
        let groups = [group(vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC)?, shard, shard];
        // SAFETY: as in `open`.
        Ok(unsafe {
            self.device.create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&groups), None)
        }?)
    }

    fn statistics(&self, spirv: &[u32], entry: &str) -> Result<BTreeMap<String, u64>> {
        let entry = CString::new(entry)?;
        // SAFETY: as in `open`; and RADV gives every statistic as a 64-bit number.
        unsafe {
            let module = self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(spirv), None)?;
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(vk::ShaderStageFlags::COMPUTE)
                .module(module)
                .name(&entry);
            let flags = vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR;
            let info = vk::ComputePipelineCreateInfo::default().flags(flags).stage(stage).layout(self.layout()?);
            let pipelines = self.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            let executable =
                vk::PipelineExecutableInfoKHR::default().pipeline(pipelines.map_err(|(_, error)| error)?[0]);
            let statistics = self.properties.get_pipeline_executable_statistics(&executable)?;
            statistics.iter().map(|found| Ok((found.name_as_c_str()?.to_str()?.to_owned(), found.value.u64))).collect()
        }
    }
}
