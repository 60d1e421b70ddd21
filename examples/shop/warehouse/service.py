"""The warehouse's gRPC service. protoc generates the two modules that it imports."""

import sqlite3

import warehouse_pb2
import warehouse_pb2_grpc


class Warehouse(warehouse_pb2_grpc.WarehouseServicer):
    def __init__(self, db: sqlite3.Connection):
        self.db = db

    def ListWaiting(self, request, context):
        rows = self.db.execute(
            "SELECT id, address FROM orders WHERE status = 'placed' LIMIT ?", [request.limit]
        )
        for order_id, address in rows:
            yield warehouse_pb2.Parcel(order_id=order_id, address=address)

    def Ship(self, request, context):
        with self.db:
            self.db.execute("UPDATE orders SET status = 'shipped' WHERE id = ?", [request.order_id])
        return request
