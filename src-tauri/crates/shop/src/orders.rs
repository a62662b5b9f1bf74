//! Two years of orders, with their lines, payments and shipments.

use fastrand::Rng;
use rusqlite::{Connection, Result, params};

use crate::masters::{Item, Masters};
use crate::values::{LAST_DAY, chance, dollars, flag, pick, weighted, yyyymmdd};

struct Line<'a> {
    item: &'a Item,
    quantity: u32,
    discount: u32,
}

pub fn fill(shop: &Connection, rng: &mut Rng, masters: &Masters) -> Result<()> {
    let mut number = 100_000;
    for day in 0..=LAST_DAY {
        let growth = day / 250;
        let holidays = if day % 365 > 320 { 3 } else { 0 };
        for _ in 0..rng.i32(1..6) + growth + holidays {
            number += 1;
            order(shop, rng, masters, number, day)?;
        }
    }
    Ok(())
}

fn order(shop: &Connection, rng: &mut Rng, masters: &Masters, number: u32, day: i32) -> Result<()> {
    let members = masters.customers.partition_point(|customer| customer.joined <= day);
    let customer = pick(rng, &masters.customers[..members]);
    let clerk = pick(rng, &masters.clerks);
    let channel = weighted(rng, &[("WEB", 45), ("APP", 25), ("POS", 30)]);
    let in_store = channel == "POS";
    let (shipped, delivered) = (day + 2, day + rng.i32(4..9));
    let status = match () {
        () if in_store => "D",
        () if chance(rng, 6) => "C",
        () if delivered <= LAST_DAY => "D",
        () if shipped <= LAST_DAY => "S",
        () if number.is_multiple_of(2) => "P",
        () => "N",
    };

    let lines = lines(rng, &masters.items, customer.discount_percent);
    let gross: u32 = lines.iter().map(|line| line.item.cents * line.quantity).sum();
    let discount: u32 = lines.iter().map(|line| line.discount).sum();
    let amount = dollars(gross - discount);
    let date = yyyymmdd(day);
    shop.prepare_cached("INSERT INTO ORDERS VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?.execute(params![
        number,
        date,
        customer.id,
        clerk.store,
        in_store.then_some(clerk.id),
        channel,
        status,
        dollars(gross),
        dollars(discount),
        amount,
        flag(rng, 8),
    ])?;
    let mut add_line = shop.prepare_cached("INSERT INTO ORDER_LINE VALUES (?, ?, ?, ?, ?, ?, ?)")?;
    for (position, Line { item, quantity, discount }) in (1..).zip(lines) {
        let (price, net) = (dollars(item.cents), dollars(item.cents * quantity - discount));
        add_line.execute(params![number, position, item.id, quantity, price, dollars(discount), net])?;
    }

    if matches!(status, "P" | "S" | "D") {
        let method = weighted(rng, &[("CC", 60), ("MW", 25), (if in_store { "CS" } else { "BT" }, 15)]);
        shop.prepare_cached("INSERT INTO PAYMENT VALUES (NULL, ?, ?, ?, ?)")?
            .execute(params![number, method, amount, date])?;
    }
    if !in_store && matches!(status, "S" | "D") {
        let carrier = weighted(rng, &[("STD", 60), ("EXP", 30), ("OWN", 10)]);
        let arrival = (status == "D").then(|| yyyymmdd(delivered));
        shop.prepare_cached("INSERT INTO SHIPMENT VALUES (NULL, ?, ?, ?, ?)")?.execute(params![
            number,
            carrier,
            yyyymmdd(shipped),
            arrival
        ])?;
    }
    Ok(())
}

fn lines<'a>(rng: &mut Rng, items: &'a [Item], discount_percent: u32) -> Vec<Line<'a>> {
    let mut lines: Vec<Line> = Vec::new();
    for _ in 0..weighted(rng, &[(1, 40), (2, 30), (3, 20), (4, 10)]) {
        let item = pick(rng, items);
        let quantity = weighted(rng, &[(1, 70), (2, 20), (3, 6), (4, 4)]);
        if lines.iter().all(|line| line.item.id != item.id) {
            lines.push(Line { item, quantity, discount: item.cents * quantity * discount_percent / 100 });
        }
    }
    lines
}
