fn main() -> std::process::ExitCode {
    nearfar_cli::run(std::env::args_os()).into()
}
