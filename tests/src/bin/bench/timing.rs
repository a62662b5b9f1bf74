//! What a whole process costs, from its start to its exit.

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tablekeep_tests::servers::{Server, program};

use crate::Bench;

/// Once a comparison has had three runs and taken this long, it gets no more.
const ENOUGH: Duration = Duration::from_secs(6);
/// Lets PostgreSQL's sessions end, which is when their CPU time is added to the server's.
const SETTLING: Duration = Duration::from_millis(40);
const TICKS_PER_SECOND: f64 = 100.0;

/// In seconds.
#[derive(Clone, Copy)]
pub struct Cost {
    pub wall: f64,
    pub cpu: f64,
    pub server_cpu: f64,
    pub peak_megabytes: f64,
}

fn server_cpu(server: Option<&Server>) -> f64 {
    let Some(server) = server else { return 0.0 };
    let status = std::fs::read_to_string(format!("/proc/{}/stat", server.process_id())).unwrap();
    // User and system time, its own and that of its ended children.
    status.split(' ').skip(13).take(4).map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>()
        / TICKS_PER_SECOND
}

/// Runs a command that must succeed under GNU time, with its output thrown away.
pub fn measure(command: &Command, input: &Path, server: Option<&Server>) -> Cost {
    let mut timed = Command::new(program("time"));
    timed.args(["-f", "%U %S %M"]).arg(command.get_program()).args(command.get_args());
    timed.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    timed.current_dir(command.get_current_dir().unwrap_or(Path::new(".")));
    timed.stdin(File::open(input).unwrap()).stdout(Stdio::null());
    let (server_before, started) = (server_cpu(server), Instant::now());
    let output = timed.output().unwrap();
    let (wall, errors) = (started.elapsed().as_secs_f64(), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{command:?}: {}: {errors}", output.status);
    let used: Vec<f64> =
        errors.lines().last().unwrap().split(' ').map(|part| part.parse().unwrap()).collect();
    std::thread::sleep(SETTLING.mul_f64(wall.clamp(1.0, 10.0)));
    let server_cpu = server_cpu(server) - server_before;
    Cost { wall, cpu: used[0] + used[1], server_cpu, peak_megabytes: used[2] * 1024.0 / 1e6 }
}

pub fn percentile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share) as usize]
}

impl Bench {
    /// The median cost of each piece of work. They take turns, so that a busy moment slows all of them.
    pub fn medians<const N: usize>(&self, works: [&dyn Fn() -> Cost; N]) -> [Cost; N] {
        let (started, mut rounds) = (Instant::now(), Vec::new());
        while rounds.len() < self.options.runs as usize
            && (rounds.len() < 3 || rounds.len() % 2 == 0 || started.elapsed() < ENOUGH)
        {
            rounds.push(works.map(|work| work()));
        }
        std::array::from_fn(|at| {
            let median =
                |part: fn(&Cost) -> f64| percentile(rounds.iter().map(|round| part(&round[at])), 0.5);
            Cost {
                wall: median(|cost| cost.wall),
                cpu: median(|cost| cost.cpu),
                server_cpu: median(|cost| cost.server_cpu),
                peak_megabytes: median(|cost| cost.peak_megabytes),
            }
        })
    }
}
