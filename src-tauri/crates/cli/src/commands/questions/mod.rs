mod tool;

subcommands! { Commands;
    #[command(subcommand)]
    Tool(tool::Tool),
}
