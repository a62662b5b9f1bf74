mod audit;
mod entries;
mod fields;
mod find_terms;
mod matching;
mod minutes;
mod notes;
mod review;
mod transfer;
mod trial;

subcommands! { Commands;
    /// Keep approved definitions, and see which a question loads
    #[command(subcommand)]
    Glossary(Glossary),
    #[command(subcommand)]
    Review(review::Review),
    Audit(audit::Audit),
    Minutes(minutes::Minutes),
}

subcommands! { Glossary;
    Add(entries::Add),
    Edit(entries::Edit),
    Confirm(entries::Confirm),
    Remove(entries::Remove),
    List(entries::List),
    Try(trial::Try),
    Match(matching::Match),
    Cap(matching::Cap),
    Import(transfer::Import),
    Export(transfer::Export),
    FindTerms(find_terms::FindTerms),
}
