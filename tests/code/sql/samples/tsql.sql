USE [master]
GO
CREATE DATABASE [shop] CONTAINMENT = NONE ON PRIMARY (NAME = N'shop', FILENAME = N'C:\data\')
GO
USE [shop]
GO
SET ANSI_NULLS ON
GO
IF NOT EXISTS (SELECT * FROM sys.objects WHERE name = N'customers')
BEGIN
CREATE TABLE [dbo].[customers](
	[id] [int] IDENTITY(1,1) NOT NULL,
	[email] [nvarchar](80) NOT NULL,
 CONSTRAINT [customers_pk] PRIMARY KEY CLUSTERED ([id] ASC) WITH (PAD_INDEX = OFF) ON [PRIMARY]
) ON [PRIMARY] TEXTIMAGE_ON [PRIMARY]
END
CREATE TABLE dbo.orders (id int PRIMARY KEY, customer_id int NULL, [status] varchar(20) NOT NULL)
INSERT [dbo].[customers] ([id], [email]) VALUES (1, N'o''brien; DROP TABLE orders;')
INSERT [dbo].[customers] ([id], [email]) VALUES (2, N'x')
GO
ALTER TABLE [dbo].[orders] ADD  CONSTRAINT [DF]  DEFAULT (N'new') FOR [status]
ALTER TABLE [dbo].[orders]  WITH CHECK ADD  CONSTRAINT [fk] FOREIGN KEY([customer_id])
REFERENCES [dbo].[customers] ([id]) ON DELETE CASCADE
ALTER TABLE [dbo].[orders] CHECK CONSTRAINT [fk]
CREATE UNIQUE NONCLUSTERED INDEX [by_status] ON [dbo].[orders] ([status] ASC, [customer_id] ASC)
INCLUDE ([id]) WITH (ONLINE = OFF) ON [PRIMARY]
CREATE SEQUENCE dbo.order_ids AS int START WITH 1
EXEC sys.sp_addextendedproperty @name=N'MS_Description', @value=N'Café''s state; of it',
  @level0type=N'SCHEMA', @level0name=N'dbo', @level1type=N'TABLE', @level1name=N'orders',
  @level2type=N'COLUMN', @level2name=N'status'
GO
CREATE VIEW open_orders WITH SCHEMABINDING AS SELECT TOP 100 PERCENT id, state = status FROM orders
GO
CREATE TRIGGER t ON orders AFTER INSERT, DELETE AS
BEGIN
  SET NOCOUNT ON
  DECLARE @who nvarchar(80)
  CREATE TABLE #seen (id int)
  INSERT INTO #seen SELECT id FROM inserted
  SELECT @who = email FROM customers WITH (NOLOCK) WHERE id = 1
  IF @who IS NOT NULL
    UPDATE o SET status = CASE WHEN 1 = 1 THEN 'seen' ELSE 'new' END
    FROM orders o JOIN #seen s ON s.id = o.id
  SET @who = NULL
  DROP TABLE #seen
END
GO
