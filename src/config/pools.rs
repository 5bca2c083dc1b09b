//! Named pools. An instance's settings win over its pool's, and a pool's over the server's.

use anyhow::{Context, Result, bail, ensure};
use clap::CommandFactory;
use troupe_actors::pool::{Instance, Pool};

use super::Flags;
use super::browser::{HEADING, ServerContext};
use super::resolve::{Resolved, find_flag, resolve};
use super::sources::RawSetting;
use super::values;

const MAX_INSTANCES: usize = 1000;
/// The keys that describe a pool, and are no flags.
const POOL_KEYS: &[&str] = &["instances", "default", "is-default", "description"];
/// The keys that describe an instance, and are no flags.
const INSTANCE_KEYS: &[&str] = &["alias"];

#[derive(Debug)]
pub struct PoolConfig {
    pub name: String,
    pub is_default: bool,
    description: String,
    size: usize,
    /// The settings of the pool and of its instances, with the strongest source first.
    pub settings: Vec<RawSetting>,
}

/// Groups settings by their pool. The case of a pool's name does not matter, and its first spelling is kept.
pub fn group(settings: Vec<RawSetting>, warnings: &mut Vec<String>) -> Result<Vec<PoolConfig>> {
    let command = Flags::command();
    let mut groups: Vec<(String, Vec<RawSetting>)> = Vec::new();
    for setting in settings {
        let name = setting.scope.pool().unwrap_or_default();
        let index = match groups.iter().position(|(known, _)| known.eq_ignore_ascii_case(name)) {
            Some(index) => index,
            None => {
                groups.push((name.into(), Vec::new()));
                groups.len() - 1
            }
        };
        if fits_its_scope(&setting, &command) {
            let (_, group) = &mut groups[index];
            group.push(setting);
        } else if setting.strict {
            bail!("{} is not a setting of a pool or instance. `troupe --help` lists them", setting.source);
        } else {
            warnings.push(format!("Ignored {}, which is not a setting of a pool or instance", setting.source));
        }
    }
    let mut pools = Vec::new();
    for (name, settings) in groups {
        pools.push(PoolConfig::new(name, settings)?);
    }
    choose_default(&mut pools)?;
    Ok(pools)
}

/// A pool or an instance takes the browser's flags, and the keys that describe it.
fn fits_its_scope(setting: &RawSetting, command: &clap::Command) -> bool {
    let own_keys = if setting.scope.instance().is_some() { INSTANCE_KEYS } else { POOL_KEYS };
    let is_browser_flag = find_flag(command, &setting.key).is_some_and(|flag| flag.get_help_heading() == Some(HEADING));
    is_browser_flag || own_keys.contains(&setting.key.as_str())
}

/// Makes a sole pool the default, and checks that exactly one of several pools is.
fn choose_default(pools: &mut [PoolConfig]) -> Result<()> {
    match pools {
        [] => {}
        [only] => only.is_default = true,
        several => {
            let defaults: Vec<_> =
                several.iter().filter(|pool| pool.is_default).map(|pool| pool.name.as_str()).collect();
            ensure!(
                !defaults.is_empty(),
                "no pool is the default. Give one `default = true`, or PW_MCP_PROXY__<POOL>_IS_DEFAULT=true"
            );
            ensure!(defaults.len() == 1, "only one pool can be the default, and these are: {}", defaults.join(", "));
        }
    }
    Ok(())
}

fn is_pool_name(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

fn parse_size(setting: &RawSetting) -> Result<usize> {
    let text = setting.value();
    match text.parse() {
        Ok(size @ 1..=MAX_INSTANCES) => Ok(size),
        _ => bail!("{text:?} is not valid for {}: expected 1 to {MAX_INSTANCES}", setting.source),
    }
}

impl PoolConfig {
    fn new(name: String, settings: Vec<RawSetting>) -> Result<Self> {
        ensure!(
            is_pool_name(&name),
            "{name:?} is not a pool's name, which is 1 to 64 letters, digits, dashes and underscores"
        );
        let find = |keys: &[&str]| settings.iter().find(|setting| keys.contains(&setting.key.as_str()));
        let instances = find(&["instances"]).with_context(|| {
            format!("pool {name} needs a number of instances: `instances = N`, or PW_MCP_PROXY__{name}_INSTANCES")
        })?;
        let size = parse_size(instances)?;
        for setting in &settings {
            if setting.scope.instance().is_some_and(|id| id >= size) {
                bail!("{} is for no instance: those of pool {name} are 0 to {}", setting.source, size - 1);
            }
        }
        let is_default = match find(&["default", "is-default"]) {
            Some(setting) => setting.is_on()?,
            None => false,
        };
        let description = find(&["description"]).map(RawSetting::value).unwrap_or_default();
        Ok(Self { name, is_default, description, size, settings })
    }

    /// The settings that were given for one instance or, with `None`, for the pool as a whole.
    fn settings_for(&self, instance: Option<usize>) -> impl Iterator<Item = &RawSetting> {
        self.settings.iter().filter(move |setting| setting.scope.instance() == instance)
    }

    /// Resolves the flags of one instance or, with `None`, of the pool as a whole.
    pub fn resolve(&self, instance: Option<usize>, server: &Resolved) -> Result<Resolved> {
        let mut settings: Vec<_> = self.settings_for(instance).chain(self.settings_for(None)).collect();
        settings.retain(|setting| {
            let key = setting.key.as_str();
            !POOL_KEYS.contains(&key) && !INSTANCE_KEYS.contains(&key)
        });
        let own_value = |key: &str| settings.iter().find(|setting| setting.key == key).map(|setting| setting.value());
        let has_other_engine =
            own_value("browser").is_some_and(|name| values::browser(&name) != Ok(server.flags.browser.choice));
        let has_own_device = own_value("device").is_some_and(|device| !device.is_empty());
        for setting in &server.chosen {
            // The server's executable suits only the server's engine, and a device has its own viewport.
            let is_inherited = match setting.key.as_str() {
                "executable-path" => !has_other_engine,
                "viewport-size" => !has_own_device,
                _ => true,
            };
            if is_inherited {
                settings.push(setting);
            }
        }
        resolve(settings, &mut Vec::new())
    }

    pub fn build(&self, server: &Resolved, context: &ServerContext) -> Result<Pool> {
        let ordinary = self.resolve(None, server)?.flags.instance(None, context)?;
        let mut instances = Vec::new();
        for id in 0..self.size {
            let has_own_settings = self.settings_for(Some(id)).next().is_some();
            if has_own_settings {
                let alias = self.alias(id, &instances)?;
                let flags = self.resolve(Some(id), server)?.flags;
                instances.push(flags.instance(alias, context)?);
            } else {
                instances.push(ordinary.clone());
            }
        }
        Ok(Pool { name: self.name.clone(), description: self.description.clone(), instances })
    }

    /// The alias of an instance, checked against those of the instances before it.
    fn alias(&self, id: usize, earlier: &[Instance]) -> Result<Option<String>> {
        let Some(setting) = self.settings_for(Some(id)).find(|setting| setting.key == "alias") else { return Ok(None) };
        let alias = setting.value();
        let is_number = alias.bytes().all(|byte| byte.is_ascii_digit());
        ensure!(!is_number, "{} is a number, and would pass for an instance's id", setting.source);
        let is_taken = earlier.iter().any(|instance| instance.alias.as_ref() == Some(&alias));
        ensure!(!is_taken, "{} repeats the alias {alias:?}", setting.source);
        Ok(Some(alias))
    }
}
