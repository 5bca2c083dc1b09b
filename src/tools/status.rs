//! The pools' status, under playwright-proxy-mcp's names.

use jiff::Timestamp;
use serde_json::{Value, json};
use troupe_actors::pool::{Instance, InstanceStatus, Layout, PoolStatus};

pub const URI: &str = "playwright-proxy://status";

/// How many instances there are: in all, healthy, leased and available.
fn counts<'s>(instances: impl Iterator<Item = &'s InstanceStatus>) -> [usize; 4] {
    instances.fold([0; 4], |counts, instance| {
        let is = [true, instance.health.error.is_none(), instance.leased_at.is_some(), instance.is_available()];
        std::array::from_fn(|index| counts[index] + usize::from(is[index]))
    })
}

pub fn summary(pools: &[PoolStatus]) -> String {
    let [total, healthy, ..] = counts(pools.iter().flat_map(|pool| &pool.instances));
    format!("Troupe is running ({healthy}/{total} instances healthy)")
}

fn instance((id, (Instance { alias, settings, .. }, status)): (usize, (&Instance, &InstanceStatus))) -> Value {
    let InstanceStatus { leased_at, process_id, health } = status;
    let time = |at: Option<Timestamp>| at.map(|at| format!("{at:.3}"));
    json!({
        "id": id.to_string(), "alias": alias, "status": if health.error.is_none() { "healthy" } else { "failed" },
        "leased": leased_at.is_some(), "lease_started_at": time(*leased_at),
        "lease_duration_ms": leased_at.map(|at| Timestamp::now().as_millisecond() - at.as_millisecond()),
        "browser": settings.engine.name(), "headless": settings.headless, "process_id": process_id,
        "health_check": { "last_check": time(health.checked), "responsive": health.error.is_none(), "error": health.error },
    })
}

pub fn report(layout: &Layout, statuses: &[PoolStatus], only: Option<usize>) -> Value {
    let chosen = || {
        layout.pools.iter().zip(statuses).enumerate().filter(move |(index, _)| only.is_none_or(|only| only == *index))
    };
    let pools = chosen().map(|(index, (pool, status))| {
        let [total, healthy, leased, available] = counts(status.instances.iter());
        json!({
            "name": pool.name, "description": pool.description, "is_default": index == layout.default,
            "total_instances": total, "healthy_instances": healthy, "leased_instances": leased, "available_instances": available,
            "waiters": status.waiters,
            "instances": pool.instances.iter().zip(&status.instances).enumerate().map(instance).collect::<Value>(),
        })
    });
    let [total, healthy, leased, available] = counts(chosen().flat_map(|(_, (_, status))| &status.instances));
    json!({ "pools": pools.collect::<Value>(), "summary": {
        "total_pools": chosen().count(), "total_instances": total, "healthy_instances": healthy,
        "failed_instances": total - healthy, "leased_instances": leased, "available_instances": available,
    }})
}
