//! Makes a WebAssembly file and its JavaScript glue into a module that a page can import.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args_os().skip(1));
    let [input, folder] = arguments.as_slice() else {
        bail!("usage: bindgen-for-web INPUT.wasm OUTPUT_FOLDER");
    };
    Bindgen::new().input_path(input).web(true)?.omit_default_module_path(false).generate(folder)
}
