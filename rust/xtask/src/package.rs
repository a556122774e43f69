#[derive(clap::Args)]
pub struct Options {}
#[derive(clap::Args)]
pub struct Destination {}
pub fn run(_: &Options) -> anyhow::Result<()> {
    anyhow::bail!("not written yet")
}
pub fn install(_: &Destination) -> anyhow::Result<()> {
    anyhow::bail!("not written yet")
}
pub fn test(_filter: &str, _tally: &mut crate::report::Tally) {}
