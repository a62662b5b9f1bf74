fn main() -> std::process::ExitCode {
    tablekeep_cli::main()
}
