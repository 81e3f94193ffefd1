#!/bin/bash
# Each task of the array is a worker, which ends when the session stops:
#   sbatch deploy/slurm/workers.sh job.toml HOST:7070
# The token is NATGRAD_TOKEN, or else the content of ~/.natgrad-token.
#SBATCH --job-name=natgrad
#SBATCH --array=1-20
#SBATCH --cpus-per-task=4
#SBATCH --time=04:00:00
#SBATCH --output=natgrad-%A-%a.log
#SBATCH --open-mode=append
#SBATCH --requeue
# So many seconds before the time limit, the worker alone gets SIGTERM and finishes its trials.
# Set this above the longest evaluation.
#SBATCH --signal=B:TERM@600
set -euo pipefail

job=${1:?give the job file}
server=${2:-${NATGRAD_SERVER:?give the server as HOST:PORT}}

# ngspice 39 crashes without it, and `sbatch --export` can leave it out.
export HOME=${HOME:-$(getent passwd "$(id -u)" | cut -d: -f6)}
if [[ -z ${NATGRAD_TOKEN:-} && -e $HOME/.natgrad-token ]]; then
  NATGRAD_TOKEN=$(<"$HOME/.natgrad-token")
  export NATGRAD_TOKEN
fi

# A task that is requeued keeps its name, and so takes its trials back at once.
exec natgrad worker "$job" --server "$server" --workers "$SLURM_CPUS_PER_TASK" \
  --worker-name "$SLURM_CLUSTER_NAME-$SLURM_ARRAY_JOB_ID-$SLURM_ARRAY_TASK_ID"
