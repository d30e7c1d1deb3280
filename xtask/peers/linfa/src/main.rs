//! Takes a `lloyd` job as JSON, and prints the time of an iteration by linfa's Lloyd and Hamerly.

use std::{error::Error, time::Instant};

use linfa::{DatasetBase, Float, traits::Fit};
use linfa_clustering::{KMeans, KMeansAlgorithm, KMeansInit};
use ndarray::{Array2, s};
use serde_json::{Map, Value, json};

fn time<T: Float + bytemuck::Pod>(job: &Value) -> Result<Map<String, Value>, Box<dyn Error>> {
    let number = |value: &Value| value.as_u64().unwrap_or(0) as usize;
    let (shared, k, iterations) = (&job["x"], number(&job["k"]), number(&job["iterations"]));
    let bytes = std::fs::read(shared["path"].as_str().ok_or("the job has no path")?)?;
    let shape = (number(&shared["shape"][0]), number(&shared["shape"][1]));
    let x = Array2::<T>::from_shape_vec(shape, bytemuck::pod_collect_to_vec(&bytes))?;
    let mut timings = Map::new();
    for algorithm in [KMeansAlgorithm::Lloyd, KMeansAlgorithm::Hamerly] {
        let start = KMeansInit::Precomputed(x.slice(s![..k, ..]).to_owned());
        let settings = KMeans::params(k).n_runs(1).init_method(start).algorithm(algorithm);
        let settings =
            settings.max_n_iterations(iterations as u64).tolerance(T::min_positive_value());
        let began = Instant::now();
        let model = settings.fit(&DatasetBase::from(x.view()))?;
        // It does not say how many iterations it made. Counting them all can only favour it.
        let seconds = began.elapsed().as_secs_f64() / iterations as f64;
        let answer = model.inertia().to_f64().unwrap_or(f64::NAN) * shape.0 as f64;
        timings.insert(
            format!("linfa, {algorithm:?}"),
            json!({ "seconds": seconds, "answer": answer }),
        );
    }
    Ok(timings)
}

fn main() -> Result<(), Box<dyn Error>> {
    let job: Value = serde_json::from_str(&std::env::args().nth(1).ok_or("give a job as JSON")?)?;
    let timings = if job["x"]["type"] == "f32" { time::<f32>(&job) } else { time::<f64>(&job) };
    println!("{}", Value::Object(timings?));
    Ok(())
}
