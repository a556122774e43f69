pub fn record_api() -> anyhow::Result<()> {
    anyhow::bail!("not written yet")
}
