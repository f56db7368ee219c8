//! Which device `Device::best` chooses.

use crate::harness::*;
use std::io::{Write, stderr};
use warpsafe::{Device, Error};

#[test]
fn the_suite_names_its_devices() {
    let devices = devices();
    let names = Vec::from_iter(devices.iter().map(Device::to_string)).join(" and ");
    let has_gpu = devices.iter().any(Device::is_gpu);
    let line = format!("\nThe suite runs on {names}{}.\n", if has_gpu { "" } else { ", and on no GPU" });
    // The test harness captures `eprintln!`, but not this.
    stderr().write_all(line.as_bytes()).unwrap();
    assert!(!devices[0].is_gpu());
    assert!(has_gpu || std::env::var_os("WARPSAFE_DEVICE").is_none_or(|wanted| wanted != "gpu"));
}

#[test]
fn cpu_can_be_insisted_on() {
    in_child(&[("WARPSAFE_DEVICE", "cpu")], || {
        let device = Device::best().unwrap();
        assert!(!device.is_gpu());
        assert_mentions(&device, &["CPU"]);
        assert_usable(&device).unwrap();
    });
}

#[test]
fn gpu_can_be_insisted_on() {
    in_child(&[("WARPSAFE_DEVICE", "gpu")], || {
        let is_gpu = |device: Device| device.is_gpu();
        assert_eq!(Device::best().map(is_gpu), Device::gpu(0).map(|_| true));
    });
}

#[test]
fn insisting_on_a_missing_gpu_is_an_error() {
    in_child(&[("WARPSAFE_DEVICE", "gpu"), ("CUDA_VISIBLE_DEVICES", "")], || {
        assert!(matches!(Device::best(), Err(Error::NoGpu(_))));
    });
}

#[test]
fn the_default_is_the_gpu_if_there_is_one() {
    in_child(&[("WARPSAFE_DEVICE", "")], || {
        assert_eq!(Device::best().unwrap().is_gpu(), Device::gpu(0).is_ok());
    });
}

#[test]
fn the_default_without_a_gpu_is_the_cpu() {
    in_child(&[("WARPSAFE_DEVICE", ""), ("CUDA_VISIBLE_DEVICES", "")], || {
        assert!(!Device::best().unwrap().is_gpu());
    });
}

#[test]
fn an_unknown_choice_is_an_error() {
    in_child(&[("WARPSAFE_DEVICE", "tpu")], || {
        let error = Device::best().unwrap_err();
        assert_eq!(error, Error::UnknownDevice("tpu".into()));
        assert_mentions(error, &["WARPSAFE_DEVICE", "tpu", "`cpu`", "`gpu`"]);
    });
}

#[test]
fn a_gpu_past_the_last_is_an_error() {
    assert!(matches!(Device::gpu(1000), Err(Error::NoGpu(_))));
}
