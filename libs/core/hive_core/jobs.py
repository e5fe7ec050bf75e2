"""Celery as a doorbell. A job is a row in Postgres, and a message carries only its id."""

from celery import Celery

from hive_core.settings import Settings


def celery_app(settings: Settings) -> Celery:
    app = Celery("hive", set_as_current=False)
    app.conf.update(
        accept_content=["json"],
        task_ignore_result=True,
        # Messages are acknowledged on arrival and never resent: leases and the sweep do that job,
        # so a long run cannot outlast a visibility timeout.
        task_acks_late=False,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_pool_limit=1,
    )
    if settings.redis_address:
        app.conf["broker_url"] = f"redis://:{settings.key('work', 'broker.password')}@{settings.redis_address}/0"
        app.conf.broker_transport_options = {"socket_connect_timeout": 3, "socket_timeout": 10, "max_retries": 1}
    else:
        app.conf["broker_url"] = settings.database_url("work", scheme="pgmq")
        app.conf.broker_transport_options = {
            "init_extension": False,
            "use_notify": True,
            "wait_time_seconds": 0,
            "notify_throttle_interval_ms": 0,
            "polling_interval": 2,
            "pool_size": 4,
            "pool_timeout": 3,
            "max_retries": 1,
        }
    return app
