fn main() -> std::process::ExitCode {
    troupe::main()
}
