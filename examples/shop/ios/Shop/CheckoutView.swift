import SwiftUI

struct CheckoutView: View {
    @State private var address = ""

    var body: some View {
        NavigationStack {
            Form {
                TextField("Address", text: $address)
                    .accessibilityLabel("Delivery address")
                Button("Place order", action: placeOrder)
                NavigationLink("Your orders") { OrdersView() }
            }
        }
    }

    private func placeOrder() {
        Task { try await ShopClient.shared.placeOrder(address: address) }
    }
}
