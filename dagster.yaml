# Copied to $PILLARS_HOME/dagster, the Dagster instance of `pillars refresh` and `pillars serve`.
telemetry:
  enabled: false

# No newsletter form over the UI.
nux:
  enabled: false

# Capturing each step's output would start two processes a step; the event log has the messages.
compute_logs:
  module: dagster.core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

run_retries:
  enabled: true

# A second run would only be refused by the home folder's lock, and no run waits for one that was killed.
run_coordinator:
  module: dagster.core.run_coordinator
  class: DefaultRunCoordinator

retention:
  schedule:
    purge_after_days: 90
  sensor:
    purge_after_days: 7
