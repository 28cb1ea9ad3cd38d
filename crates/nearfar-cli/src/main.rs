// It keeps large freed blocks, where the system's allocator faults their pages in anew each time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    nearfar_cli::run(std::env::args_os()).into()
}
