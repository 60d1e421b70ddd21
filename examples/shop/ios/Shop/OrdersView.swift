import SwiftUI

struct OrdersView: View {
    @State private var orders: [Order] = []

    var body: some View {
        List(orders) { order in
            Button("Cancel order \(order.id)") { cancel(order) }
        }
        .task { orders = (try? await ShopClient.shared.orders()) ?? [] }
    }

    // SHOP-4
    private func cancel(_ order: Order) {
        Task { try await ShopClient.shared.cancel(order) }
    }
}
