subcommands! { Commands;
}
